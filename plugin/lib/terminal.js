import { EventEmitter, once } from 'node:events';
import { NO_PID, outcomeOf, Output, sandboxErrorOf, variablesOf } from './remote-process.js';
import { service } from './runtime.js';
import { ServiceError, whileListening } from './service.js';
export class RemoteTerminal {
    pid = NO_PID;
    output;
    done;
    id;
    sink;
    started = Promise.withResolvers();
    outcome = Promise.withResolvers();
    terminated = new AbortController();
    gone;
    progress = new EventEmitter().setMaxListeners(0);
    received = 0;
    ended = false;
    typed = Promise.resolve();
    static async open(spec, command, caller) {
        spec.signal?.throwIfAborted();
        if (caller.tool?.failure !== undefined)
            throw caller.tool.failure;
        const terminal = new RemoteTerminal(spec, command, caller);
        try {
            await whileListening(spec.signal, () => void terminal.terminate(), terminal.started.promise);
            spec.signal?.throwIfAborted();
            return terminal;
        }
        catch (error) {
            await terminal.terminate();
            spec.signal?.throwIfAborted();
            throw sandboxErrorOf(error, command) ?? error;
        }
    }
    constructor({ env, terminalType, rows, cols, graceMs }, command, caller) {
        this.sink = new Output('pipe', 'stdout', caller);
        this.output = this.sink.pipe;
        this.done = this.outcome.promise;
        this.done.catch(() => { });
        const variables = variablesOf({ ...env, TERM: terminalType ?? env?.TERM ?? 'dumb' });
        const { id, call, cancel } = service.perform('terminal', { ...command, ...variables, rows, cols, graceMs });
        this.id = id;
        this.terminated.signal.addEventListener('abort', cancel);
        this.gone = this.follow(call);
    }
    async follow(call) {
        let impatient = AbortSignal.abort();
        try {
            for await (const { stream, data } of call) {
                if (stream === 1) {
                    await this.sink.write(data, impatient);
                    this.received += data.length;
                    this.progress.emit('output');
                    continue;
                }
                const { exited } = JSON.parse(data.toString());
                impatient = this.terminated.signal;
                if (exited)
                    this.end(() => this.outcome.resolve(outcomeOf(exited)));
                else
                    this.started.resolve();
            }
        }
        catch (error) {
            this.started.reject(error);
            this.end(() => this.outcome.reject(error));
        }
    }
    end(settle) {
        this.ended = true;
        this.sink.close();
        settle();
        this.progress.emit('output');
    }
    async write(input) {
        const typing = this.typed.then(() => this.steer({ input }));
        this.typed = typing.catch(() => { });
        await typing;
    }
    async resize(cols, rows) {
        await this.steer({ size: { rows, cols } });
    }
    async inspectForeground() {
        const { processGroupId, inputWaiting, output } = await this.steer({}).catch(() => ({ processGroupId: 0, inputWaiting: false, output: 0 }));
        if (inputWaiting) {
            while (this.received < output && !this.ended)
                await once(this.progress, 'output');
        }
        return processGroupId > 0 ? { processGroupId, inputWaiting } : undefined;
    }
    inspectActivity() {
        return Promise.resolve(this.ended ? { state: 'idle', revision: 1 } : { state: 'unknown', revision: 0 });
    }
    async signalForeground(signal) {
        return (await this.steer({ signal })).processGroupId;
    }
    terminate() {
        this.terminated.abort();
        return this.gone;
    }
    async steer(request) {
        if (this.ended || !service.running)
            throw new ServiceError({ code: 'TERMINAL_ENDED', message: 'terminal process has exited' });
        return (await service.open('steer-terminal', { ...request, call: this.id }).gather()).result;
    }
}
