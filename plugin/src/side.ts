// One side of a comparison in the list of changed files.

import type { RemoteSession } from './caller.js'
import { ask } from './remote-fs.js'

/** A file at one moment: its text with LF, or why there is none to show. */
export type Side = { text: string } | 'absent' | 'binary' | 'oversized'

const SIDE_OF_FAILURE: Record<string, Side> = { FS_NOT_FOUND: 'absent', FS_NOT_REGULAR_FILE: 'absent', FS_TOO_LARGE: 'oversized' }

export function sideOf(content: Buffer): Side {
  return content.includes(0) ? 'binary' : { text: new TextDecoder().decode(content).replaceAll('\r\n', '\n') }
}

export async function readSide(session: RemoteSession, real: string, maxBytes: number, signal?: AbortSignal): Promise<Side> {
  try {
    return sideOf((await ask({ session }, 'read', { target: { machine: session.place.machine, path: real, real }, maxBytes }, signal)).first)
  } catch (error) {
    const side = SIDE_OF_FAILURE[(error as { code: string }).code]
    if (side === undefined) throw error
    return side
  }
}
