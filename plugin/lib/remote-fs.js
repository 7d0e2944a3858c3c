import { StringDecoder } from 'node:string_decoder';
import { tagOf } from './caller.js';
import { service } from './runtime.js';
import { whileListening } from './service.js';
import { fileError, targetOf } from './target.js';
const byLocale = new Intl.Collator().compare;
export async function ask(caller, operation, request, signal) {
    try {
        return await service.ask(operation, { ...tagOf(caller), ...request }, signal);
    }
    catch (error) {
        throw fileError(error, operation, signal);
    }
}
export async function resolve(caller, request, signal) {
    const { result, first } = await ask(caller, 'resolve', request, signal);
    return result.hasText ? { ...result, text: first.toString() } : result;
}
export async function* streamText(caller, file, signal) {
    let abandon;
    try {
        const call = service.open('read', { ...tagOf(caller), target: file }, signal);
        abandon = () => call.abandon();
        signal?.addEventListener('abort', abandon);
        const decoder = new StringDecoder();
        for await (const { data } of call)
            yield decoder.write(data);
    }
    catch (error) {
        throw fileError(signal?.aborted ? signal.reason : error, 'read', signal);
    }
    finally {
        if (abandon)
            signal?.removeEventListener('abort', abandon);
    }
}
export async function listDir(caller, dir, anchor, signal) {
    const { result } = await ask(caller, 'list', { target: dir }, signal);
    return result
        .toSorted((left, right) => byLocale(left.name, right.name))
        .map(({ name, target, info }) => ({
        name,
        type: info?.type ?? 'other',
        target: targetOf(target, anchor),
        ...(info && { version: info.version }),
        ...(info?.type === 'file' && { size: info.size }),
    }));
}
export async function write(caller, save, content, intent, diffLimit, mode) {
    const guard = intent?.kind === 'replaceIfVersion' ? { ifVersion: intent.version } : { ifAbsent: intent !== undefined };
    const { result, first } = await perform(caller, 'write', save, { guard, mode, beforeLimit: content.length < diffLimit ? diffLimit : 0 }, content);
    return { operation: result.created ? 'create' : 'update', version: result.version, before: result.hasBefore ? first.toString() : null };
}
export async function edit(caller, save, request, expected) {
    const { result, first, second } = await perform(caller, 'edit', save, { guard: { ifVersion: expected?.version }, edit: request });
    return { version: result.version, before: first.toString(), after: second.toString() };
}
export async function remove(caller, save, expected, diffLimit) {
    const { result, first } = await perform(caller, 'delete', save, { guard: { ifVersion: expected?.version }, beforeLimit: diffLimit });
    return { before: result.hasBefore ? first.toString() : null };
}
export function policyOf({ mode, workspaceRoot }) {
    return { mode, workspace: workspaceRoot };
}
async function perform(caller, operation, { file, policy, signal }, request, content) {
    try {
        signal?.throwIfAborted();
        const common = { ...tagOf(caller), target: file, policy: policyOf(policy) };
        const { call, cancel } = service.perform(operation, { ...common, ...request }, content);
        return await whileListening(signal, cancel, call.gather());
    }
    catch (error) {
        throw fileError(error, operation, signal);
    }
}
