import { AsyncLocalStorage } from 'node:async_hooks';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, constants } from 'node:http2';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { command, version } from './binary.js';
const FRAME_HEADER = 5;
const UPLOAD_PIECE = 256 * 1024;
const SHUTDOWN_MS = 8000;
const LAST_WORDS_MS = 1000;
const outsideAnyTurn = AsyncLocalStorage.snapshot();
export class ServiceError extends Error {
    code;
    errno;
    constructor({ code, message, errno }) {
        super(message);
        this.code = code;
        this.errno = errno;
    }
}
export class ToolTag {
    static count = 0;
    id = String(++ToolTag.count);
    latest;
    together;
    constructor(together = 1) {
        this.together = together;
    }
    toJSON() {
        return this.id;
    }
}
class Connection {
    session;
    exited;
    child;
    silent;
    greeted = false;
    lastWords;
    busy = 0;
    constructor([program, ...args], env, log) {
        this.child = spawn(program, args, { env, stdio: ['ignore', 'overlapped', 'pipe'], windowsHide: ![0, 1, 2].some(isatty) });
        const socket = this.child.stdout;
        this.session = connect('http://dshremote', { createConnection: () => socket, settings: { initialWindowSize: 1 << 20 }, maxSessionMemory: 1024 });
        this.session.once('connect', () => this.session.destroyed || this.session.setLocalWindowSize(1 << 30));
        this.session.once('remoteSettings', () => (this.greeted = true));
        for (const emitter of [this.session, socket])
            emitter.on('error', () => this.session.destroy());
        this.exited = once(this.child, 'exit')
            .catch((error) => (this.lastWords = `${error.message}: reinstall the plugin`))
            .finally(() => this.session.destroy());
        const lines = createInterface(this.child.stderr).on('line', (line) => {
            this.lastWords = line.replace(/^dshremote: /, '');
            log(line);
        });
        this.silent = Promise.allSettled([this.exited, once(lines, 'close')]);
        this.keepAlive(0);
    }
    keepAlive(change) {
        this.busy += change;
        const { child } = this;
        for (const handle of [child, ...[child.stdout, child.stderr]]) {
            if (this.busy > 0)
                handle.ref();
            else
                handle.unref();
        }
    }
    async stopped() {
        if (!this.greeted)
            await Promise.race([this.silent, sleep(LAST_WORDS_MS, undefined, { ref: false })]);
        const message = this.greeted
            ? 'the dshremote service stopped during the call, which may or may not have taken effect: check before repeating it'
            : `the dshremote service cannot start: ${this.lastWords ?? 'it ended without a word, so reinstall the plugin'}`;
        return new ServiceError({ code: 'SERVICE_STOPPED', message });
    }
    async close() {
        this.keepAlive(1);
        this.session.destroy();
        await Promise.race([this.exited, sleep(SHUTDOWN_MS, undefined, { ref: false })]);
        this.keepAlive(-1);
    }
}
export class Call {
    result;
    snapshot;
    connection;
    stream;
    received;
    constructor(connection, operation, request, body) {
        this.connection = connection;
        if ('toolCall' in request && request.toolCall instanceof ToolTag)
            request.toolCall.latest = this;
        const head = Buffer.from(`${JSON.stringify(request)}\n`);
        const length = body instanceof Readable ? {} : { 'content-length': head.length + (body?.length ?? 0) };
        this.stream = connection.session.request({ ':method': 'POST', ':path': `/${operation}`, 'dshremote-version': version, ...length });
        this.stream.on('error', () => { });
        this.received = new Promise((resolve) => this.stream.once('response', resolve).once('close', resolve));
        if (body === undefined) {
            this.stream.end(head);
        }
        else {
            this.stream.write(head);
            (body instanceof Readable ? body : Readable.from(pieces(body))).pipe(this.stream);
        }
    }
    abandon() {
        this.stream.close(constants.NGHTTP2_CANCEL);
        this.stream.destroy();
    }
    async *[Symbol.asyncIterator]() {
        this.connection.keepAlive(1);
        try {
            for await (const { kind, data } of frames(this.stream)) {
                if (kind === 'E')
                    throw new ServiceError(JSON.parse(data.toString()));
                if (kind === 'R') {
                    this.result = JSON.parse(data.toString());
                    return;
                }
                if (kind === 'S')
                    this.snapshot = data;
                else
                    yield { stream: kind === '1' ? 1 : 2, data };
            }
            throw await this.connection.stopped();
        }
        finally {
            this.connection.keepAlive(-1);
        }
    }
    async gather(mostBytes = Infinity) {
        const content = { 1: [], 2: [] };
        for await (const { stream, data } of this) {
            if ((mostBytes -= data.length) < 0) {
                this.abandon();
                throw new Error("the machine's answer is too long");
            }
            content[stream].push(data);
        }
        return { result: this.result, first: Buffer.concat(content[1]), second: Buffer.concat(content[2]) };
    }
}
function* pieces(data) {
    for (let at = 0; at < data.length; at += UPLOAD_PIECE)
        yield data.subarray(at, at + UPLOAD_PIECE);
}
async function* frames(stream) {
    let held = [];
    let heldBytes = 0;
    let needed = FRAME_HEADER;
    try {
        for await (const chunk of stream) {
            held.push(chunk);
            if ((heldBytes += chunk.length) < needed)
                continue;
            let rest = Buffer.concat(held);
            while (rest.length >= (needed = FRAME_HEADER + (rest.length < FRAME_HEADER ? 0 : rest.readUInt32BE(1)))) {
                yield { kind: rest.toString('latin1', 0, 1), data: rest.subarray(FRAME_HEADER, needed) };
                rest = rest.subarray(needed);
            }
            held = [rest];
            heldBytes = rest.length;
        }
    }
    catch {
    }
}
export class Service {
    log = () => { };
    flags = [];
    env;
    connection;
    calls = 0;
    constructor(dshHome) {
        this.env = { ...process.env, DSH_HOME: dshHome };
    }
    get running() {
        return this.connection !== undefined && !this.connection.session.destroyed && !this.connection.session.closed;
    }
    open(operation, request, signal) {
        signal?.throwIfAborted();
        return outsideAnyTurn(() => new Call(this.connect(), operation, request));
    }
    async ask(operation, request, signal, mostBytes) {
        for (let retried = false;; retried = true) {
            const call = this.open(operation, request, signal);
            try {
                return await whileListening(signal, () => call.abandon(), call.gather(mostBytes));
            }
            catch (error) {
                signal?.throwIfAborted();
                if (retried || !(error instanceof ServiceError && error.code === 'SERVICE_STOPPED'))
                    throw error;
                await sleep(20);
            }
        }
    }
    perform(operation, request, body) {
        const id = String(++this.calls);
        const call = outsideAnyTurn(() => new Call(this.connect(), operation, { ...request, id }, body));
        const cancel = () => void call.received.then(() => this.notify('cancel', { call: id }));
        return { id, call, cancel };
    }
    notify(operation, request) {
        if (this.running)
            this.open(operation, request).gather().catch(() => { });
    }
    async close() {
        const { connection } = this;
        this.connection = undefined;
        await connection?.close();
    }
    connect() {
        if (this.connection === undefined || !this.running) {
            void this.connection?.close();
            this.connection = new Connection([...command(), 'serve', '--duplex', ...this.flags], this.env, (line) => this.log(line));
        }
        return this.connection;
    }
}
export async function whileListening(signal, onAbort, work) {
    signal?.addEventListener('abort', onAbort, { once: true });
    try {
        return await work;
    }
    finally {
        signal?.removeEventListener('abort', onAbort);
    }
}
