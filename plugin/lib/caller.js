import { AsyncLocalStorage } from 'node:async_hooks';
import { canonical } from './anchors.js';
import { anchors } from './runtime.js';
export const toolCalls = new AsyncLocalStorage();
export const directoryAccesses = new AsyncLocalStorage();
const sessions = new WeakMap();
export function remoteSessionOf(session) {
    if (session?.header.cwd === undefined)
        return undefined;
    if (!sessions.has(session)) {
        const dir = canonical(session.header.cwd);
        const place = anchors.locate(dir);
        sessions.set(session, place && { id: session.header.id, dir, place, spills: new Set(), seen: new Set(), resolved: new Map(), lasting: new Map() });
    }
    return sessions.get(session);
}
export function* lineageOf(ctx, session) {
    yield session;
    const { parentSession } = session.header;
    const parent = parentSession && ctx.get('sessions')?.get(parentSession);
    if (parent)
        yield* lineageOf(ctx, parent);
}
export function callerOf(ctx) {
    const access = directoryAccesses.getStore()?.current;
    const agent = access?.agent ?? initiator(ctx);
    const tool = toolCalls.getStore();
    const own = tool?.ended === false && (agent === undefined || tool.exec.agent === agent) ? tool : undefined;
    const acting = agent ?? own?.exec.agent;
    return { agent: acting, session: remoteSessionOf(acting?.session), tool: own, access };
}
let agents;
function initiator(ctx) {
    const kept = agents;
    try {
        return (agents ??= withoutProxy(ctx.get('agents')))?.currentInitiator();
    }
    catch {
        agents = undefined;
        return kept && initiator(ctx);
    }
}
function withoutProxy(service) {
    return service && (Reflect.get(service, Symbol.for('cordis.original')) ?? service);
}
export function tagOf({ session, tool }) {
    return { workspace: session?.dir, origin: session?.dir, session: session?.id, step: session?.step, toolCall: tool?.tag, together: tool?.tag.together };
}
export function argumentOf({ tool }, name) {
    return tool?.exec.arguments?.[name];
}
export const LOCAL_SESSION_REFUSAL = 'that path belongs to a remote workspace, and this session is local: open a session in that workspace';
