import { join, posix, sep } from 'node:path';
import { FsError } from '@deepseek-ai/dsh-fs';
import { anchors } from './runtime.js';
import { ServiceError } from './service.js';
const KEY = '\0dshremote\0';
const remotePaths = new WeakMap();
export function targetOf(file, anchor) {
    const target = { targetKey: `${KEY}${file.machine}\0${file.real}`, displayPath: anchor ? spell(anchor, file.path) : file.path };
    remotePaths.set(target, file.path);
    return target;
}
export function within(dir, path) {
    return posix.relative(dir, path).split('/')[0] !== '..';
}
export function spell({ top }, path) {
    const rest = posix.relative(top.path, path);
    return !within(top.path, path) || (sep === '\\' && rest.includes(sep)) ? path : join(top.dir, rest);
}
export function withSlashes(path) {
    return sep === '\\' && /^\\(?!\\)/.test(path) ? path.replaceAll('\\', '/') : path;
}
export function unspell(text, { top }) {
    const [before, ...rests] = text.split(top.dir);
    const paths = rests.map((rest) => (sep === '/' ? rest : rest.replace(/^\\[^\n"<>]*/, (names) => names.replaceAll('\\', '/'))));
    return before + paths.map((rest) => (top.path === '/' && rest.startsWith('/') ? rest : top.path + rest)).join('');
}
export function fileOf(target) {
    const { targetKey, displayPath } = target;
    if (!targetKey.startsWith(KEY))
        return undefined;
    const [machine = '', real = ''] = targetKey.slice(KEY.length).split('\0');
    return { machine, real, path: remotePaths.get(target) ?? anchors.locate(displayPath)?.path ?? displayPath };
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
