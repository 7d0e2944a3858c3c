import { remoteSessionOf } from './caller.js';
import { unspell } from './target.js';
function reworded({ place }, content) {
    if (!content.some((block) => block.type === 'text' && block.text.includes(place.top.dir)))
        return undefined;
    return content.map((block) => (block.type === 'text' ? { ...block, text: unspell(block.text, place) } : block));
}
export function hideAnchorsInMessages(ctx) {
    ctx.on('tools/post-execute', async (exec, result, next) => {
        const decision = await next();
        const session = exec.name === 'skill' ? remoteSessionOf(exec.agent?.session) : undefined;
        if (!session || decision.kind !== 'accept' || 'value' in decision)
            return decision;
        const content = reworded(session, decision.content ?? result.content);
        return content ? { ...decision, content } : decision;
    }, { prepend: true });
    ctx.on('agent/pre-step', async ({ agent }, next) => {
        const decision = await next();
        const session = remoteSessionOf(agent.session);
        if (!session || decision.kind !== 'enter')
            return decision;
        const messages = decision.messages.map((message) => {
            const content = ['user', 'agent-instructions'].includes(message.source.kind) ? undefined : reworded(session, message.content);
            return content ? { ...message, content } : message;
        });
        return { ...decision, messages };
    }, { prepend: true });
}
