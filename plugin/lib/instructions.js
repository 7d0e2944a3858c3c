import { posix } from 'node:path';
import { remoteSessionOf } from './caller.js';
import { touchedPaths } from './resolve.js';
import { workingDirectoryOf } from './working-directory.js';
export function findNestedInstructions(ctx) {
    ctx.on('tools/post-execute', async (exec, _result, next) => {
        const decision = await next();
        const session = remoteSessionOf(exec.agent?.session);
        const touched = touchedPaths.get(exec);
        if (exec.agent && session && touched !== undefined) {
            const { path } = workingDirectoryOf(ctx, exec.agent.session, session);
            Reflect.set(exec, 'arguments', Object.freeze({ ...exec.arguments, file_path: posix.relative(path, touched) }));
        }
        return decision;
    }, { prepend: true });
}
