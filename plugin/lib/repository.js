import { posix } from 'node:path';
import { service } from './runtime.js';
import { readSide, sideOf } from './side.js';
import { within } from './target.js';
const MOST_FILES = 1000;
const MOST_BYTES = 32 << 20;
const MOST_OUTPUT = 2 * MOST_BYTES;
const STATUS = `root=$(git rev-parse --show-toplevel) && cd "$root" || exit 0
head=$(git rev-parse -q --verify HEAD || git hash-object -t tree /dev/null)
{ printf '%s\\0' "$root" "$head" && git -c core.fsmonitor= status --porcelain -z -uall --no-renames --ignore-submodules=all &&
  printf '\\0' && git diff-tree -r -z --name-only "\${1:-$head}" "$head" && printf end; } | head -c 1000000`;
export async function takeBaseline(access, dir, earlier) {
    const status = await statusOf(access, dir, '');
    return status && { root: status.root, head: status.head, dirty: await statesOf(access, status.paths, earlier?.dirty) };
}
export async function changesSince(access, { root, head, dirty }, saved) {
    const status = await statusOf(access, root, head);
    if (status?.root !== root)
        throw new Error('the repository is gone');
    const clean = [...status.paths, ...saved].filter((path) => !dirty.has(path) && within(root, path));
    const committed = await committedStates(access, root, head, clean);
    const before = new Map([...status.paths.map((path) => [path, { side: 'absent' }]), ...committed, ...dirty]);
    const after = await statesOf(access, [...before.keys()], dirty);
    const comparable = [...before].flatMap(([path, old]) => {
        const now = after.get(path);
        return old && now ? [[path, old === now ? undefined : [old.side, now.side]]] : [];
    });
    return new Map(comparable);
}
async function statusOf(access, dir, since) {
    const [root, head, ...records] = (await run(access, dir, ['sh', '-c', STATUS, 'sh', since])).toString().split('\0');
    if (!root || !head)
        return undefined;
    if (records.pop() !== 'end')
        throw new Error('git status failed, or said too much');
    const gap = records.indexOf('');
    const names = new Set([...records.slice(0, gap).map((record) => record.slice('XY '.length)), ...records.slice(gap + 1)]);
    if (names.size > MOST_FILES)
        throw new Error(`over ${MOST_FILES} files differ`);
    return { root, head, paths: [...names].map((name) => posix.join(root, name)) };
}
async function statesOf({ session, maxFileBytes, signal }, paths, known) {
    const fits = budget(maxFileBytes);
    const stateOf = async (path) => {
        const { result: info } = await service.ask('lstat', { workspace: session.dir, cwd: '.', path }, signal);
        if (!info)
            return { side: 'absent' };
        if (info.type !== 'file')
            return undefined;
        const old = known?.get(path);
        const wanted = fits(info.size ?? 0);
        if (old?.version === info.version)
            return old;
        return { version: info.version, side: wanted ? await readSide(session, path, maxFileBytes, signal) : 'oversized' };
    };
    return new Map(await Promise.all(paths.map(async (path) => [path, await stateOf(path).catch(unlessClosed)])));
}
function unlessClosed(error) {
    if (error.code !== 'EACCES')
        throw error;
}
async function committedStates(access, root, commit, paths) {
    const states = new Map();
    if (paths.length === 0)
        return states;
    const listing = await run(access, root, ['git', '--literal-pathspecs', 'ls-tree', '-z', '-l', commit, '--', ...paths.map((path) => posix.relative(root, path))]);
    const fits = budget(access.maxFileBytes);
    const wanted = [];
    for (const [, mode = '', id = '', size, name = ''] of listing.toString().matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]*)\0/g)) {
        const [path, regular] = [posix.join(root, name), mode.startsWith('100')];
        states.set(path, regular ? { side: 'oversized' } : undefined);
        if (regular && fits(Number(size)))
            wanted.push({ path, id, size: Number(size) });
    }
    if (wanted.length === 0)
        return states;
    const blobs = await run(access, root, ['sh', '-c', `printf '%s\\n' "$@" | git cat-file --batch`, 'sh', ...wanted.map(({ id }) => id)]);
    let at = 0;
    for (const { path, id, size } of wanted) {
        const heading = `${id} blob ${size}\n`;
        if (blobs.toString('latin1', at, at + heading.length) !== heading)
            throw new Error(`git lacks the old content of ${path}`);
        at += heading.length;
        states.set(path, { side: sideOf(blobs.subarray(at, at + size)) });
        at += size + 1;
    }
    return states;
}
function budget(maxFileBytes) {
    let left = MOST_BYTES;
    return (size) => size <= maxFileBytes && (left -= size) >= 0;
}
async function run({ session, mode, signal }, cwd, argv) {
    const request = { workspace: session.dir, cwd, argv, env: { GIT_OPTIONAL_LOCKS: '0' }, policy: { mode } };
    const { result, first, second } = await service.ask('run', request, signal, MOST_OUTPUT);
    if (result.code !== 0 || result.signal)
        throw new Error(`git failed: ${second.toString().slice(0, 300)}`);
    return first;
}
