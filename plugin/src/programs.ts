// Which programs and which shell a machine has.

import { isAbsolute } from 'node:path'
import type { Facts, RemoteSession } from './caller.js'
import { service } from './runtime.js'

export interface TerminalEnvironment {
  platform: 'posix' | 'windows'
  defaultShell?: string
}

/** The bare names of the programs that were looked up on this computer, by their path here. */
const localPrograms = new Map<string, string>()

export function noteLocalProgram(name: string, path: string): void {
  if (!isAbsolute(name)) localPrograms.set(path, name)
}

/** DSH looks a language server up once, before any session. A machine has its own under that name. */
export function onMachine([program = '', ...args]: readonly string[]): string[] {
  return [localPrograms.get(program) ?? program, ...args]
}

export async function findOnMachine({ dir }: RemoteSession, name: string, env?: Readonly<Record<string, string>>, signal?: AbortSignal): Promise<string> {
  const { result } = await service.ask<string>('find-program', { workspace: dir, name, env }, signal)
  if (result !== '') return result
  const problem = name.startsWith('/') ? 'is not an executable file' : 'was not found on PATH'
  // DSH 0.2 tells a miss from a failure by this name.
  throw Object.assign(new Error(`command ${JSON.stringify(name)} ${problem} on the remote machine`), { name: 'SubprocessExecutableNotFoundError' })
}

export async function machineEnvironment({ dir }: RemoteSession, signal?: AbortSignal): Promise<TerminalEnvironment> {
  const { result } = await service.ask<Facts>('prepare', { workspace: dir }, signal)
  return { platform: 'posix', ...(result.shell !== '' && { defaultShell: result.shell }) }
}
