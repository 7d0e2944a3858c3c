import { remoteSessionOf } from './caller.js';
export function hideAnchors(ctx) {
    ctx.on('system-prompt/assemble', async (_assembly, { agent }, next) => {
        const assembly = await next();
        const session = remoteSessionOf(agent?.session);
        if (!session)
            return assembly;
        const { path } = session.place;
        const reword = (part) => ({
            ...part,
            text: part.text.replaceAll(JSON.stringify(session.dir), '{{cwd_quoted}}').replaceAll(session.dir, '{{cwd}}'),
        });
        return {
            ...assembly,
            sections: assembly.sections.map(reword),
            contexts: assembly.contexts.map(reword),
            variables: { ...assembly.variables, cwd: path, cwd_quoted: JSON.stringify(path) },
        };
    }, { prepend: true });
}
