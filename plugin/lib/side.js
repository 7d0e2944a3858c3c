import { ask } from './remote-fs.js';
const SIDE_OF_FAILURE = { FS_NOT_FOUND: 'absent', FS_NOT_REGULAR_FILE: 'absent', FS_TOO_LARGE: 'oversized' };
export function sideOf(content) {
    return content.includes(0) ? 'binary' : { text: new TextDecoder().decode(content).replaceAll('\r\n', '\n') };
}
export async function readSide(session, real, maxBytes, signal) {
    try {
        return sideOf((await ask({ session }, 'read', { target: { machine: session.place.machine, path: real, real }, maxBytes }, signal)).first);
    }
    catch (error) {
        const side = SIDE_OF_FAILURE[error.code];
        if (side === undefined)
            throw error;
        return side;
    }
}
