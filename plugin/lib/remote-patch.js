import { FsError } from '@deepseek-ai/dsh-fs';
import { ask, policyOf, remove, write } from './remote-fs.js';
const PATCH_PACKAGE = '@deepseek-ai/dsh-fs-patch';
const MAX_TRIES = 4;
async function patched(caller, { file, policy, signal }, verb, hunks, expected) {
    const request = { target: file, policy: policyOf(policy), verb, guard: { ifVersion: expected?.version } };
    const { result, first } = await ask(caller, 'original', request, signal);
    const before = first.toString();
    const applied = hunks ? (await import(PATCH_PACKAGE)).applyHunks(before, hunks) : { ok: true, after: before };
    if (!applied.ok) {
        const { hunkLineNumber, stage } = applied.failure;
        throw new FsError(`cannot patch "${file.path}": hunk at patch line ${hunkLineNumber} (${stage}) does not match`, 'FS_PATCH_MISMATCH');
    }
    const { after } = applied;
    return { ...result, before, after, content: Buffer.from(result.crlf ? after.replace(/\r?\n/g, '\r\n') : after) };
}
export async function patch(caller, save, hunks, expected) {
    for (let tries = 1;; tries++) {
        const { before, after, content, version } = await patched(caller, save, 'patch', hunks, expected);
        try {
            return { version: (await write(caller, save, content, { kind: 'replaceIfVersion', version }, 0)).version, before, after };
        }
        catch (error) {
            if (error.code !== 'FS_STALE_VERSION' || tries === MAX_TRIES)
                throw error;
            save = { ...save, file: { ...save.file, asOf: undefined } };
        }
    }
}
export async function move(caller, from, to, options, diffLimit) {
    const { before, after, content, version, mode } = await patched(caller, from, 'move', options.hunks, options.expectedSource);
    const destination = { ...(await write(caller, to, content, options.expectedDestination, diffLimit, mode)), after };
    const sourceBefore = Buffer.byteLength(before) < diffLimit ? before : null;
    try {
        await remove(caller, { ...from, signal: undefined }, { version }, 0);
        return { sourceBefore, destination, sourceDeleted: true };
    }
    catch (error) {
        const { code, message } = error instanceof FsError ? error : new FsError(`cannot delete "${from.file.path}": ${error.message}`, 'FS_IO_ERROR');
        return { sourceBefore, destination, sourceDeleted: false, sourceFailure: { code, message } };
    }
}
