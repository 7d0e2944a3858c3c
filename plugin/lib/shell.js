import { callerOf } from './caller.js';
import { localCommand, markRemote } from './marker.js';
import { anchors } from './runtime.js';
function remoteArgv(ctx, { command, sandboxPolicy: policy }, given) {
    if (policy?.sessionId === undefined)
        return undefined;
    if (!anchors.locate(policy.workspaceRoot)) {
        if (callerOf(ctx).session?.id !== policy.sessionId)
            return undefined;
        throw new Error("this remote session's working folder has been set to one on this computer, so the command was not run: start a new session");
    }
    const marked = markRemote(['bash', '-c', command], policy);
    return typeof given === 'function' ? (signal) => given(signal).then(() => marked) : marked;
}
export function routeCommands(executor) {
    const parent = Object.getPrototypeOf(executor.prototype);
    const helpers = ['runArgv', 'startArgv', 'executeArgv'].filter((name) => typeof parent[name] === 'function');
    if (helpers.length === 0)
        throw new Error('dshremote does not know how this version of DSH runs commands: upgrade dshremote');
    for (const name of helpers) {
        Reflect.set(executor.prototype, name, function (spec, argv, ...rest) {
            const remote = remoteArgv(this.ctx, spec, argv);
            const routed = remote ? { ...spec, env: { TERM: 'dumb', ...spec.env } } : spec;
            return localCommand.run(remote === undefined, () => Reflect.apply(parent[name], this, [routed, remote ?? argv, ...rest]));
        });
    }
}
