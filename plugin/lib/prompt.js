import { remoteSessionOf } from './caller.js';
const LOCAL_CODE = {
    name: 'dshremote:local-code',
    text: 'The workspace is on another machine than the one where run_code runs. Reach its files and programs only through the tools, never through Node APIs such as fs or child_process.',
};
export function hideAnchors(ctx) {
    ctx.on('system-prompt/assemble', async (_assembly, { agent }, next) => {
        const assembly = await next();
        const session = remoteSessionOf(agent?.session);
        if (!session)
            return assembly;
        await session.opening;
        const notes = assembly.tools.some(({ name }) => name === 'run_code') ? [LOCAL_CODE] : [];
        const { path } = session.place;
        const reword = (part) => ({
            ...part,
            text: part.text.replaceAll(JSON.stringify(session.dir), '{{cwd_quoted}}').replaceAll(session.dir, '{{cwd}}'),
        });
        return {
            ...assembly,
            sections: [...assembly.sections.map(reword), ...notes],
            contexts: assembly.contexts.map(reword),
            variables: { ...assembly.variables, cwd: path, cwd_quoted: JSON.stringify(path) },
        };
    }, { prepend: true });
}
