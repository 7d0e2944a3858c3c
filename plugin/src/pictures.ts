// DSH 0.2's page fetches a reply's picture by its absolute path alone. The reply that named it is
// the only evidence of its machine.

import type { Context } from '@deepseek-ai/cordis'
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

/** One anchor for each machine on which a reply has named the path. Undefined is this computer. */
export function anchorsOfPicture(path: string): (string | undefined)[] {
  return [...(namers.get(path)?.values() ?? [])]
}
