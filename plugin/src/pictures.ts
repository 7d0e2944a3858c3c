// DSH 0.2's page fetches a reply's picture by its absolute path alone. The reply that named it is
// the only evidence of its machine.

import type { Context } from '@deepseek-ai/cordis'
import { FsError } from '@deepseek-ai/dsh-fs'
import { remoteSessionOf, type RemoteSession } from './caller.js'

const PICTURE = /!\[[^\]\n]*\]\(\s*(?:<(\/[^>\n]*)>|(\/[^\s)]*))/g

const MOST_REMEMBERED = 10_000

/** By path and then by machine, the anchor of a session that named it. This computer is undefined in both. */
const namers = new Map<string, Map<string | undefined, string | undefined>>()

export function followPictures(ctx: Context): void {
  ctx.on('session/event', (source, event) => {
    if (event.type !== 'assistant/message') return
    for (const part of event.data.message.content) {
      if (part.type === 'text') notePictures(part.text, remoteSessionOf(source))
    }
  })
}

function notePictures(reply: string, session: RemoteSession | undefined): void {
  for (const [, bracketed, bare = ''] of reply.matchAll(PICTURE)) {
    const path = unescaped(bracketed ?? bare)
    namers.set(path, (namers.get(path) ?? new Map()).set(session?.place.machine, session?.dir))
    if (namers.size > MOST_REMEMBERED) namers.delete(namers.keys().next().value as string)
  }
}

function unescaped(destination: string): string {
  try {
    return decodeURIComponent(destination)
  } catch {
    return destination
  }
}

/** The anchor through which to find a path that came with nothing else. Undefined means local. */
export function anchorOfPicture(path: string): string | undefined {
  const anchors = [...(namers.get(path)?.values() ?? [])]
  if (anchors.length > 1) throw new FsError(`cannot show "${path}": sessions on different machines have named it; name it by a relative path`, 'FS_IO_ERROR')
  return anchors[0]
}
