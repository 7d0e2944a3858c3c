import { remoteSessionOf } from './caller.js';
import { DIRECTORY_CONTEXT, workingDirectoryOf } from './working-directory.js';
const LOCAL_CODE = {
    name: 'dshremote:local-code',
    text: 'The workspace is on another machine than the one where run_code runs. Reach its files and programs only through the tools, never through Node APIs such as fs or child_process.',
};
function runsCode(ctx, agent, { tools }) {
    return tools ? tools.some(({ name }) => name === 'run_code') : ctx.get('tools')?.get('run_code', agent) !== undefined;
}
export function hideAnchors(ctx) {
    ctx.on('system-prompt/assemble', async (_assembly, { agent }, next) => {
        const assembly = await next();
        const session = remoteSessionOf(agent?.session);
        if (!agent || !session)
            return assembly;
        await session.opening;
        const current = workingDirectoryOf(ctx, agent.session, session);
        const spellings = [current, { dir: session.dir, path: session.place.path }]
            .flatMap(({ dir, path }) => [{ local: JSON.stringify(dir), remote: JSON.stringify(path) }, { local: dir, remote: path }])
            .map((spelling, at) => ({ ...spelling, variable: `remote_path_${at}` }));
        const reword = (part) => ({
            ...part,
            text: spellings.reduce((text, { local, remote, variable }) => text.split(local).join(part.interpolate === false ? remote : `{{${variable}}}`), part.text),
        });
        const rewordContext = (context) => {
            const reworded = reword(context);
            return reworded.text === context.text || context.name === DIRECTORY_CONTEXT ? reworded : { ...reworded, name: `${context.name}:remote` };
        };
        return {
            ...assembly,
            sections: [...assembly.sections.map(reword), ...(runsCode(ctx, agent, assembly) ? [LOCAL_CODE] : [])],
            contexts: assembly.contexts.map(rewordContext),
            variables: { ...assembly.variables, cwd: current.path, ...Object.fromEntries(spellings.map(({ variable, remote }) => [variable, remote])) },
        };
    }, { prepend: true });
}
