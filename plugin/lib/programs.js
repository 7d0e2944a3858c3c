import { isAbsolute } from 'node:path';
import { service } from './runtime.js';
const localPrograms = new Map();
export function noteLocalProgram(name, path) {
    if (!isAbsolute(name))
        localPrograms.set(path, name);
}
export function onMachine([program = '', ...args]) {
    return [localPrograms.get(program) ?? program, ...args];
}
export async function findOnMachine({ dir }, name, env, signal) {
    const { result } = await service.ask('find-program', { workspace: dir, name, env }, signal);
    if (result !== '')
        return result;
    const problem = name.startsWith('/') ? 'is not an executable file' : 'was not found on PATH';
    throw Object.assign(new Error(`command ${JSON.stringify(name)} ${problem} on the remote machine`), { name: 'SubprocessExecutableNotFoundError' });
}
export async function machineEnvironment({ dir }, signal) {
    const { result } = await service.ask('prepare', { workspace: dir }, signal);
    return { platform: 'posix', ...(result.shell !== '' && { defaultShell: result.shell }) };
}
