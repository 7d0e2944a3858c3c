import { isAbsolute } from 'node:path';
import { FsError } from '@deepseek-ai/dsh-fs';
import { anchors } from './runtime.js';
import { fileOf } from './target.js';
const HARMLESS = new Set(['processPathFromHostPath']);
function isRemote(argument) {
    if (Array.isArray(argument))
        return argument.some(isRemote);
    if (typeof argument === 'string')
        return isAbsolute(argument) && anchors.locate(argument) !== undefined;
    const { targetKey, cwd } = (argument ?? {});
    return typeof targetKey === 'string' ? fileOf(argument) !== undefined : cwd !== undefined && isRemote(cwd);
}
export function refuseUnknownMethods({ prototype }) {
    for (let parent = Object.getPrototypeOf(prototype); parent !== Object.prototype; parent = Object.getPrototypeOf(parent)) {
        for (const [name, { value: inherited }] of Object.entries(Object.getOwnPropertyDescriptors(parent))) {
            if (typeof inherited !== 'function' || Object.hasOwn(prototype, name) || HARMLESS.has(name))
                continue;
            Reflect.set(prototype, name, function (...args) {
                if (!args.some(isRemote))
                    return Reflect.apply(inherited, this, args);
                const refusal = new FsError(`dshremote cannot do this DSH's "${name}" on a remote workspace: use another tool, and upgrade dshremote`, 'FS_IO_ERROR');
                if (inherited.constructor.name === 'AsyncFunction')
                    return Promise.reject(refusal);
                throw refusal;
            });
        }
    }
}
