import { createRequire } from 'node:module';
import { lineageOf, remoteSessionOf } from './caller.js';
import { ChangeLog } from './change-log.js';
import { whileListening } from './service.js';
import { workingDirectoryOf } from './working-directory.js';
const STOCK_PACKAGE = '@deepseek-ai/dsh-workspace-changes';
const READING_TOOLS = new Set(['read', 'read_image', 'glob', 'grep']);
export const name = 'dshremote-changes';
export async function apply(root, given) {
    const loader = root.get('loader');
    if (![...loader.entries()].some(({ options }) => options.id === 'workspace-changes'))
        return;
    const stock = (await import(STOCK_PACKAGE));
    const differ = createRequire(import.meta.resolve(STOCK_PACKAGE))('diff');
    const limits = stock.Config(given ?? {});
    root.inject(stock.inject, async (ctx) => {
        const logs = followRemoteTurns(ctx, differ, limits);
        const provide = (service, local) => ctx.provide(service, {
            ...local,
            summary: (id, seq) => (logs.has(id) ? logs.get(id)?.summary(seq) : local.summary(id, seq)),
            diff: async (id, seq, index, signal) => (logs.has(id) ? logs.get(id)?.diff(seq, index) : local.diff(id, seq, index, signal)),
        });
        const on = (event, listener, ...options) => {
            const localOnly = (session, ...rest) => remoteSessionOf(session) ?? listener(session, ...rest);
            return Reflect.apply(ctx.on, ctx, [event, event === 'session/event' ? localOnly : listener, ...options]);
        };
        await stock.apply(ctx.extend({ on, provide }), limits);
    });
}
function followRemoteTurns(ctx, differ, limits) {
    const logs = new Map();
    ctx.on('session/event', (source, event) => {
        const session = remoteSessionOf(source);
        if (!session || source.header.origin === 'subagent')
            return;
        if (event.type === 'turn/start') {
            const log = logs.get(session.id) ?? new ChangeLog(source, session, differ, limits);
            logs.set(session.id, log);
            const unconfined = ctx.get('sandboxPolicy')?.resolve({ session: source }).mode === 'danger-full-access';
            log.start(event.data.turn, workingDirectoryOf(ctx, source, session), unconfined ? 'danger-full-access' : 'read-only');
        }
        if (event.type === 'turn/end')
            void logs.get(session.id)?.record();
    });
    ctx.on('tools/execute', async ({ agent, name: tool, signal }, next) => {
        const log = agent && !READING_TOOLS.has(tool) ? logs.get(agent.session.header.id) : undefined;
        if (!log)
            return next();
        const cancelled = Promise.withResolvers();
        await whileListening(signal, cancelled.resolve, Promise.race([log.ready(), cancelled.promise]));
        return next().finally(() => log.mayHaveChanged());
    }, { prepend: true });
    ctx.on('agent/turn-stopping', async ({ agent }) => logs.get(agent.session.header.id)?.record());
    ctx.on('dshremote/saved', (agent, file, before) => {
        for (const { header } of lineageOf(ctx, agent.session)) {
            logs.get(header.id)?.note(file, before);
            if (header.origin !== 'subagent')
                break;
        }
    });
    ctx.on('session/disposed', (source) => void logs.delete(source.header.id));
    return logs;
}
