import { localCommands, markRemote } from './marker.js';
import { anchors } from './runtime.js';
function argvFor({ command, sandboxPolicy: policy }, argv) {
    if (policy?.sessionId !== undefined && anchors.locate(policy.workspaceRoot))
        return markRemote(['bash', '-c', command], policy);
    localCommands.add(argv);
    return argv;
}
export function routeCommands(executor) {
    const parent = Object.getPrototypeOf(executor.prototype);
    const helpers = ['runArgv', 'startArgv', 'executeArgv'].filter((name) => typeof parent[name] === 'function');
    if (helpers.length === 0)
        throw new Error('dshremote does not know how this version of DSH runs commands: upgrade dshremote');
    for (const name of helpers) {
        Reflect.set(executor.prototype, name, function (spec, argv, ...rest) {
            return Reflect.apply(parent[name], this, [spec, argvFor(spec, argv), ...rest]);
        });
    }
}
