import { remoteSessionOf } from './caller.js';
const PICTURE = /!\[[^\]\n]*\]\(\s*(?:<(\/[^>\n]*)>|(\/[^\s)]*))/g;
const MOST_REMEMBERED = 10_000;
const namers = new Map();
export function followPictures(ctx) {
    ctx.on('session/event', (source, event) => {
        if (event.type !== 'assistant/message')
            return;
        for (const part of event.data.message.content) {
            if (part.type === 'text')
                notePictures(part.text, remoteSessionOf(source));
        }
    });
}
function notePictures(reply, session) {
    for (const [, bracketed, bare = ''] of reply.matchAll(PICTURE)) {
        const path = unescaped(bracketed ?? bare);
        namers.set(path, (namers.get(path) ?? new Map()).set(session?.place.machine, session?.dir));
        if (namers.size > MOST_REMEMBERED)
            namers.delete(namers.keys().next().value);
    }
}
function unescaped(destination) {
    try {
        return decodeURIComponent(destination);
    }
    catch {
        return destination;
    }
}
export function anchorsOfPicture(path) {
    return [...(namers.get(path)?.values() ?? [])];
}
