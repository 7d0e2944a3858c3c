import { PassThrough } from 'node:stream';
import { SandboxUnavailableError } from '@deepseek-ai/dsh-sandbox';
import { tagOf } from './caller.js';
import { Collector } from './collector.js';
import { service } from './runtime.js';
import { ServiceError, whileListening } from './service.js';
export const NO_PID = 2 ** 31 - 1;
const LOCAL_VARIABLES = new Set(['DSH_HOME', 'DSH_SESSION_JSONL']);
export class Output {
    collector;
    pipe;
    sink;
    constructor(mode, label, caller) {
        if (mode === 'pipe')
            this.sink = this.pipe = new PassThrough();
        else if (mode === 'inherit')
            this.sink = process[label];
        else
            this.collector = new Collector(mode, label, (path) => caller.session?.spills.add(path));
    }
    async write(data, impatient) {
        const { sink } = this;
        this.collector?.push(data);
        if (!sink || sink.destroyed || sink.write(data) || impatient.aborted)
            return;
        const { promise, resolve } = Promise.withResolvers();
        sink.once('drain', resolve).once('close', resolve);
        await whileListening(impatient, resolve, promise);
        sink.off('drain', resolve).off('close', resolve);
    }
    close() {
        this.collector?.close();
        this.pipe?.end();
    }
}
export class RemoteProcess {
    pid = NO_PID;
    stdin;
    stdout;
    stderr;
    collected;
    done;
    outputs;
    terminated = new AbortController();
    leftBy;
    constructor(spec, command, caller) {
        if (spec.signal?.aborted)
            throw new Error(`aborted before spawn: ${String(spec.signal.reason ?? 'aborted')}`);
        const [out, err] = [new Output(spec.stdio.stdout, 'stdout', caller), new Output(spec.stdio.stderr, 'stderr', caller)];
        this.outputs = { 1: out, 2: err };
        this.stdin = spec.stdio.stdin === 'pipe' ? new PassThrough() : undefined;
        this.stdout = out.pipe;
        this.stderr = err.pipe;
        this.collected = { ...(out.collector && { stdout: out.collector }), ...(err.collector && { stderr: err.collector }) };
        const running = this.run(spec, command, caller).catch((error) => this.fail(error, command));
        this.done = whileListening(spec.signal, () => this.terminate(), running).finally(() => {
            this.stdin?.destroy();
            out.close();
            err.close();
        });
        this.done.catch(() => { });
    }
    terminate() {
        this.terminated.abort();
    }
    async waitForExit(signal) {
        const aborted = Promise.withResolvers();
        if (signal?.aborted)
            aborted.resolve();
        const ended = this.done.then(() => true, () => true);
        if (!(await whileListening(signal, aborted.resolve, Promise.race([ended, aborted.promise]))))
            return false;
        try {
            if (this.leftBy !== undefined && service.running)
                await service.ask('wait', { call: this.leftBy }, signal);
            return true;
        }
        catch (error) {
            if (signal?.aborted)
                return false;
            throw error;
        }
    }
    async run(spec, command, caller) {
        if (caller.tool?.failure !== undefined)
            throw caller.tool.failure;
        const input = typeof spec.stdio.stdin === 'object' ? Buffer.from(spec.stdio.stdin.data) : this.stdin;
        const request = {
            ...tagOf(caller),
            ...command,
            ...variablesOf(spec.env),
            stdin: input !== undefined,
            graceMs: spec.graceMs,
        };
        const { id, call, cancel } = service.perform('run', request, input);
        this.terminated.signal.addEventListener('abort', cancel);
        for await (const { stream, data } of call)
            await this.outputs[stream].write(data, this.terminated.signal);
        if (call.result.leftovers)
            this.leftBy = id;
        return outcomeOf(call.result);
    }
    async fail(error, command) {
        const { search, argv, policy } = command;
        if (!(error instanceof ServiceError))
            throw error;
        if (search && error.errno === undefined) {
            await this.outputs[2].write(Buffer.from(error.message), this.terminated.signal);
            return { exitCode: 2, signal: null };
        }
        if (error.errno === undefined)
            throw sandboxErrorOf(error, command) ?? error;
        throw spawnError(error.errno, policy.mode === 'danger-full-access' ? argv[0] : 'bwrap');
    }
}
export function variablesOf(env = {}) {
    const variables = Object.entries(env).filter(([name]) => !LOCAL_VARIABLES.has(name));
    return { env: Object.fromEntries(variables), unset: variables.filter(([, value]) => value === undefined).map(([name]) => name) };
}
export function outcomeOf({ code, signal }) {
    return signal ? { exitCode: null, signal } : { exitCode: code, signal: null };
}
export function sandboxErrorOf(error, { policy: { mode } }) {
    const unavailable = error instanceof ServiceError && error.code === 'SANDBOX_UNAVAILABLE' && mode !== 'danger-full-access';
    return unavailable ? new SandboxUnavailableError(mode, error.message) : undefined;
}
function spawnError(code, program) {
    const syscall = ['EACCES', 'EAGAIN', 'ENOENT'].includes(code) ? `spawn ${program}` : 'spawn';
    return Object.assign(new Error(`${syscall} ${code}`), { code, syscall });
}
