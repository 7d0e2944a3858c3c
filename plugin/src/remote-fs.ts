// The remote branch of the file system: DSH's calls as the service's, and back.

import { StringDecoder } from 'node:string_decoder'
import type { FsDirEntry, FsEditOutcome, FsEditRequest, FsInfo, FsVersion, FsWriteIntent, FsWriteOutcome } from '@deepseek-ai/dsh-fs'
import type { SandboxExecutionPolicy } from '@deepseek-ai/dsh-sandbox'
import type { Place } from './anchors.js'
import { tagOf, type Caller } from './caller.js'
import { service } from './runtime.js'
import { whileListening, type Answer } from './service.js'
import { fileError, targetOf, type RemoteFile } from './target.js'

export interface Found {
  target: RemoteFile
  info: FsInfo | null
  text?: string
}

interface Saved {
  version: FsVersion
  created: boolean
  hasBefore: boolean
}

export interface Save {
  file: RemoteFile
  policy: SandboxExecutionPolicy
  signal?: AbortSignal
}

/** The same order as `localeCompare`, without a new collator for each pair. */
const byLocale = new Intl.Collator().compare

export async function ask<Result>(caller: Caller, operation: string, request: object, signal?: AbortSignal): Promise<Answer<Result>> {
  try {
    return await service.ask<Result>(operation, { ...tagOf(caller), ...request }, signal)
  } catch (error) {
    throw fileError(error, operation, signal)
  }
}

/** `withText` asks for a small file's text too, and `guess` for an answer from memory, which a save will check. */
export async function resolve(caller: Caller, request: { workspace?: string; cwd: string; path: string; withText?: boolean; guess?: boolean }, signal?: AbortSignal): Promise<Found> {
  const { result, first } = await ask<Found & { hasText?: boolean }>(caller, 'resolve', request, signal)
  return result.hasText ? { ...result, text: first.toString() } : result
}

export async function* streamText(caller: Caller, file: RemoteFile, signal?: AbortSignal): AsyncGenerator<string> {
  let abandon: (() => void) | undefined
  try {
    const call = service.open('read', { ...tagOf(caller), target: file }, signal)
    abandon = () => call.abandon()
    signal?.addEventListener('abort', abandon)
    const decoder = new StringDecoder()
    for await (const { data } of call) yield decoder.write(data)
  } catch (error) {
    throw fileError(signal?.aborted ? signal.reason : error, 'read', signal)
  } finally {
    if (abandon) signal?.removeEventListener('abort', abandon)
  }
}

export async function listDir(caller: Caller, dir: RemoteFile, anchor: Place | undefined, signal?: AbortSignal): Promise<FsDirEntry[]> {
  const { result } = await ask<(Found & { name: string })[]>(caller, 'list', { target: dir }, signal)
  return result
    .toSorted((left, right) => byLocale(left.name, right.name))
    .map(({ name, target, info }) => ({
      name,
      type: info?.type ?? 'other',
      target: targetOf(target, anchor),
      ...(info && { version: info.version }),
      ...(info?.type === 'file' && { size: info.size }),
    }))
}

export async function write(caller: Caller, save: Save, content: Uint8Array, intent: FsWriteIntent | undefined, diffLimit: number, mode?: number): Promise<Omit<FsWriteOutcome, 'after'>> {
  const guard = intent?.kind === 'replaceIfVersion' ? { ifVersion: intent.version } : { ifAbsent: intent !== undefined }
  const { result, first } = await perform(caller, 'write', save, { guard, mode, beforeLimit: content.length < diffLimit ? diffLimit : 0 }, content)
  return { operation: result.created ? 'create' : 'update', version: result.version, before: result.hasBefore ? first.toString() : null }
}

export async function edit(caller: Caller, save: Save, request: FsEditRequest, expected?: { version: FsVersion }): Promise<FsEditOutcome> {
  const { result, first, second } = await perform(caller, 'edit', save, { guard: { ifVersion: expected?.version }, edit: request })
  return { version: result.version, before: first.toString(), after: second.toString() }
}

export async function remove(caller: Caller, save: Save, expected: { version: FsVersion } | undefined, diffLimit: number): Promise<{ before: string | null }> {
  const { result, first } = await perform(caller, 'delete', save, { guard: { ifVersion: expected?.version }, beforeLimit: diffLimit })
  return { before: result.hasBefore ? first.toString() : null }
}

export function policyOf({ mode, workspaceRoot }: SandboxExecutionPolicy): object {
  return { mode, workspace: workspaceRoot }
}

async function perform(caller: Caller, operation: string, { file, policy, signal }: Save, request: object, content?: Uint8Array): Promise<Answer<Saved>> {
  try {
    signal?.throwIfAborted()
    const common = { ...tagOf(caller), target: file, policy: policyOf(policy) }
    const { call, cancel } = service.perform<Saved>(operation, { ...common, ...request }, content)
    return await whileListening(signal, cancel, call.gather())
  } catch (error) {
    throw fileError(error, operation, signal)
  }
}
