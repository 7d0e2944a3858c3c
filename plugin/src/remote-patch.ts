// What DSH 0.2's apply_patch asks of the file system. DSH itself applies the hunks, and the result
// is saved only if the file is still the one that they were applied to.

import { FsError, type FsEditOutcome, type FsErrorCode, type FsVersion, type FsWriteIntent, type FsWriteOutcome } from '@deepseek-ai/dsh-fs'
import type { Caller } from './caller.js'
import { ask, policyOf, remove, write, type Save } from './remote-fs.js'

export type Hunks = readonly object[]

export interface MoveOptions {
  hunks?: Hunks
  expectedSource?: { version: FsVersion }
  expectedDestination?: FsWriteIntent
}

export interface MoveOutcome {
  sourceBefore: string | null
  destination: FsWriteOutcome
  sourceDeleted: boolean
  sourceFailure?: { code: FsErrorCode; message: string }
}

interface PatchPackage {
  applyHunks(text: string, hunks: Hunks): { ok: true; after: string } | { ok: false; failure: { hunkLineNumber: number; stage: string } }
}

/** Imported late, because DSH 0.1 has none. */
const PATCH_PACKAGE = '@deepseek-ai/dsh-fs-patch'

/** Bounds the tries against a file that keeps changing. */
const MAX_TRIES = 4

async function patched(caller: Caller, { file, policy, signal }: Save, verb: string, hunks: Hunks | undefined, expected?: { version: FsVersion }) {
  const request = { target: file, policy: policyOf(policy), verb, guard: { ifVersion: expected?.version } }
  const { result, first } = await ask<{ crlf: boolean; version: FsVersion; mode: number }>(caller, 'original', request, signal)
  const before = first.toString()
  const applied = hunks ? ((await import(PATCH_PACKAGE)) as PatchPackage).applyHunks(before, hunks) : ({ ok: true, after: before } as const)
  if (!applied.ok) {
    const { hunkLineNumber, stage } = applied.failure
    throw new FsError(`cannot patch "${file.path}": hunk at patch line ${hunkLineNumber} (${stage}) does not match`, 'FS_PATCH_MISMATCH' as FsErrorCode)
  }
  const { after } = applied
  return { ...result, before, after, content: Buffer.from(result.crlf ? after.replace(/\r?\n/g, '\r\n') : after) }
}

export async function patch(caller: Caller, save: Save, hunks: Hunks, expected?: { version: FsVersion }): Promise<FsEditOutcome> {
  for (let tries = 1; ; tries++) {
    const { before, after, content, version } = await patched(caller, save, 'patch', hunks, expected)
    try {
      return { version: (await write(caller, save, content, { kind: 'replaceIfVersion', version }, 0)).version, before, after }
    } catch (error) {
      if ((error as FsError).code !== 'FS_STALE_VERSION' || tries === MAX_TRIES) throw error
      save = { ...save, file: { ...save.file, asOf: undefined } }
    }
  }
}

/** Publishes first and deletes second, so that no failure loses the text. */
export async function move(caller: Caller, from: Save, to: Save, options: MoveOptions, diffLimit: number): Promise<MoveOutcome> {
  const { before, after, content, version, mode } = await patched(caller, from, 'move', options.hunks, options.expectedSource)
  const destination = { ...(await write(caller, to, content, options.expectedDestination, diffLimit, mode)), after }
  const sourceBefore = Buffer.byteLength(before) < diffLimit ? before : null
  try {
    // Half a move is not cancelled.
    await remove(caller, { ...from, signal: undefined }, { version }, 0)
    return { sourceBefore, destination, sourceDeleted: true }
  } catch (error) {
    const { code, message } = error instanceof FsError ? error : new FsError(`cannot delete "${from.file.path}": ${(error as Error).message}`, 'FS_IO_ERROR')
    return { sourceBefore, destination, sourceDeleted: false, sourceFailure: { code, message } }
  }
}
