// Remote files as DSH's targets.

import { join, posix, sep } from 'node:path'
import { FsError, type FsErrorCode, type FsTarget, type FsTargetKey } from '@deepseek-ai/dsh-fs'
import type { Place } from './anchors.js'
import { anchors } from './runtime.js'
import { ServiceError } from './service.js'

/** A target as the service has it. */
export interface RemoteFile {
  machine: string
  path: string
  real: string
  guessed?: boolean
  asOf?: string
}

// No local path holds a NUL, so a method that we do not know fails instead of touching this disk.
const KEY = '\0dshremote\0'

/** The remote path of each target that DSH has not copied. */
const remotePaths = new WeakMap<FsTarget, string>()

/**
 * The model must see remote paths. The GUI hands paths back with nothing to say whose they are, so
 * it gets them spelled through `anchor`.
 */
export function targetOf(file: RemoteFile, anchor?: Place): FsTarget {
  const target = { targetKey: `${KEY}${file.machine}\0${file.real}` as FsTargetKey, displayPath: anchor ? spell(anchor, file.path) : file.path }
  remotePaths.set(target, file.path)
  return target
}

/** Whether a remote path is `dir`, or lies in it. */
export function within(dir: string, path: string): boolean {
  return posix.relative(dir, path).split('/')[0] !== '..'
}

export function spell({ top }: Place, path: string): string {
  const rest = posix.relative(top.path, path)
  // On Windows a backslash would lead to another file.
  return !within(top.path, path) || (sep === '\\' && rest.includes(sep)) ? path : join(top.dir, rest)
}

/** On Windows, DSH's own `join` turns a remote path into one like \srv\app. */
export function withSlashes(path: string): string {
  return sep === '\\' && /^\\(?!\\)/.test(path) ? path.replaceAll('\\', '/') : path
}

/** Puts remote paths in place of those that a text spells through an anchor. */
export function unspell(text: string, { top }: Place): string {
  const [before, ...rests] = text.split(top.dir)
  const paths = rests.map((rest) => (sep === '/' ? rest : rest.replace(/^\\[^\n"<>]*/, (names) => names.replaceAll('\\', '/'))))
  return before + paths.map((rest) => (top.path === '/' && rest.startsWith('/') ? rest : top.path + rest)).join('')
}

/** Undefined for a local target. */
export function fileOf(target: FsTarget): RemoteFile | undefined {
  const { targetKey, displayPath } = target
  if (!targetKey.startsWith(KEY)) return undefined
  const [machine = '', real = ''] = targetKey.slice(KEY.length).split('\0')
  return { machine, real, path: remotePaths.get(target) ?? anchors.locate(displayPath)?.path ?? displayPath }
}

/** Turns the service's error into the one that DSH's own provider throws. */
export function fileError(error: unknown, verb: string, signal?: AbortSignal): unknown {
  if (signal?.aborted && error === signal.reason) return new FsError(`${verb} aborted`, 'FS_ABORTED')
  if (!(error instanceof ServiceError)) return error
  if (/^E[A-Z0-9]+$/.test(error.code)) return Object.assign(new Error(error.message), { code: error.code })
  return new FsError(error.message, error.code.startsWith('FS_') ? (error.code as FsErrorCode) : 'FS_IO_ERROR', { cause: error })
}
