import { directoryAccesses, remoteSessionOf } from './caller.js';
import { anchors } from './runtime.js';
export const DIRECTORY_CONTEXT = 'working-directory:current';
export function workingDirectoryOf(ctx, source, session) {
    const dir = ctx.get('workingDirectory')?.get(source) ?? session.dir;
    return { dir, path: anchors.locate(dir)?.path ?? dir };
}
export function followWorkingDirectory(ctx) {
    ctx.on('working-directory/access', ({ agent, path }, next) => {
        if (!remoteSessionOf(agent.session))
            return next();
        const holder = { current: { agent, moving: path !== null } };
        return directoryAccesses.run(holder, next).finally(() => (holder.current = undefined));
    });
    ctx.on('agent/created', ({ agent }) => {
        const session = remoteSessionOf(agent.session);
        if (!session || !ctx.get('workingDirectory'))
            return;
        const text = () => `Current working directory: ${JSON.stringify(workingDirectoryOf(ctx, agent.session, session).path)}.`;
        const context = { name: DIRECTORY_CONTEXT, order: 100, required: true, interpolate: false, text };
        agent.ctx.inject(['systemPrompt'], ({ systemPrompt }) => void systemPrompt.context(context));
    });
}
