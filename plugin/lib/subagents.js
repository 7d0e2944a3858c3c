import { remoteSessionOf } from './caller.js';
export function refuseOutsideSubagents(root) {
    root.inject(['subagents'], (ctx) => {
        const guard = (provider) => {
            if (provider?.capabilities.depthLimit !== false)
                return;
            const { start } = provider;
            const refusal = `the "${provider.name}" subagent is a separate program, which cannot reach a remote workspace: use DSH's own subagent tool, or run that program on the machine with bash`;
            ctx.effect(() => {
                provider.start = (request) => (remoteSessionOf(request.parent.session) ? Promise.reject(new Error(refusal)) : start.call(provider, request));
                return () => void (provider.start = start);
            });
        };
        for (const name of ctx.subagents.list())
            guard(ctx.subagents.getProvider(name));
        ctx.on('subagent/provider-added', guard);
    });
}
