import { AsyncLocalStorage } from 'node:async_hooks';
const REMOTE = '\0dshremote';
export function markRemote(argv, { mode, workspaceRoot }) {
    return [REMOTE, mode, workspaceRoot, ...argv];
}
export function unmark(marked) {
    const [first, mode, workspaceRoot, ...argv] = marked;
    return first === REMOTE ? { argv, policy: { mode, workspaceRoot } } : undefined;
}
export const localCommand = new AsyncLocalStorage();
