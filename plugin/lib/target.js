import { join, posix, sep } from 'node:path';
import { FsError } from '@deepseek-ai/dsh-fs';
import { anchors } from './runtime.js';
import { ServiceError } from './service.js';
const KEY = '\0dshremote\0';
export function targetOf(file, anchor) {
    return { targetKey: `${KEY}${file.machine}\0${file.real}`, displayPath: anchor ? spell(anchor, file.path) : file.path };
}
export function spell({ top }, path) {
    const rest = posix.relative(top.path, path);
    return rest.split('/')[0] === '..' || (sep === '\\' && rest.includes(sep)) ? path : join(top.dir, rest);
}
export function withSlashes(path) {
    return sep === '\\' && /^\\(?!\\)/.test(path) ? path.replaceAll('\\', '/') : path;
}
export function unspell(text, { top }) {
    const [before, ...rests] = text.split(top.dir);
    const paths = rests.map((rest) => (sep === '/' ? rest : rest.replace(/^\\[^\n"<>]*/, (names) => names.replaceAll('\\', '/'))));
    return before + paths.map((rest) => (top.path === '/' && rest.startsWith('/') ? rest : top.path + rest)).join('');
}
export function fileOf({ targetKey, displayPath }) {
    if (!targetKey.startsWith(KEY))
        return undefined;
    const [machine = '', real = ''] = targetKey.slice(KEY.length).split('\0');
    return { machine, real, path: anchors.locate(displayPath)?.path ?? displayPath };
}
export function fileError(error, verb, signal) {
    if (signal?.aborted && error === signal.reason)
        return new FsError(`${verb} aborted`, 'FS_ABORTED');
    if (!(error instanceof ServiceError))
        return error;
    if (/^E[A-Z0-9]+$/.test(error.code))
        return Object.assign(new Error(error.message), { code: error.code });
    return new FsError(error.message, error.code.startsWith('FS_') ? error.code : 'FS_IO_ERROR', { cause: error });
}
