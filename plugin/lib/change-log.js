import { posix } from 'node:path';
import { changesSince, takeBaseline } from './repository.js';
import { service } from './runtime.js';
import { readSide } from './side.js';
import { spell, within } from './target.js';
const GIT_TIMEOUT_MS = 30_000;
export class ChangeLog {
    source;
    session;
    differ;
    limits;
    records = new Map();
    turn;
    constructor(source, session, differ, limits) {
        this.source = source;
        this.session = session;
        this.differ = differ;
        this.limits = limits;
    }
    start(number, root, mode) {
        const baseline = Promise.resolve(this.turn?.baseline).then((earlier) => takeBaseline(this.access(mode), root.path, earlier).catch(withoutGit));
        this.turn = { number, root, before: new Map(), mode, baseline, recorded: false, unrecordedWork: false };
    }
    async ready() {
        await this.turn?.baseline;
    }
    mayHaveChanged() {
        if (this.turn)
            this.turn.unrecordedWork = true;
    }
    access(mode) {
        const { maxFileBytes, timeoutMs = GIT_TIMEOUT_MS } = this.limits;
        return { session: this.session, mode, maxFileBytes, signal: AbortSignal.timeout(timeoutMs) };
    }
    note(file, side) {
        const { turn } = this;
        this.mayHaveChanged();
        if (!turn || turn.before.has(file.real) || (within('/tmp', file.real) && !within(turn.root.path, file.real)))
            return;
        const oversized = typeof side === 'object' && Buffer.byteLength(side.text) > this.limits.maxFileBytes;
        turn.before.set(file.real, oversized ? 'oversized' : side);
    }
    async record() {
        const { turn } = this;
        if (!turn?.unrecordedWork)
            return;
        turn.unrecordedWork = false;
        try {
            const changes = [...(await this.sidesOf(turn))].map(([real, sides]) => sides && this.changed(turn, real, ...sides));
            const all = changes.filter((change) => change !== undefined).toSorted((left, right) => (left.display < right.display ? -1 : 1));
            if (all.length === 0 && !turn.recorded)
                return;
            turn.recorded = true;
            const { seq } = this.source.append('workspace/changes', { turn: turn.number });
            this.records.set(seq, { summary: summarize(turn, all, this.limits.maxFiles), files: all.slice(0, this.limits.maxFiles) });
        }
        catch (error) {
            service.log(`the list of changed files could not be made: ${error.message}`);
        }
    }
    summary(seq) {
        return this.records.get(seq)?.summary;
    }
    diff(seq, index) {
        const file = this.records.get(seq)?.files[index];
        return file && { path: file.path, display: file.display, ...file.comparison };
    }
    async sidesOf(turn) {
        const baseline = await turn.baseline;
        const sides = (baseline && (await changesSince(this.access(turn.mode), baseline, [...turn.before.keys()]).catch(withoutGit))) ?? new Map();
        const unknownToGit = [...turn.before].filter(([real]) => !sides.has(real));
        await Promise.all(unknownToGit.map(async ([real, before]) => sides.set(real, [before, await readSide(this.session, real, this.limits.maxFileBytes)])));
        return sides;
    }
    changed({ root }, real, before, after) {
        if (typeof before === 'object' && typeof after === 'object' ? before.text === after.text : before === 'absent' && after === 'absent')
            return undefined;
        const relative = within(root.path, real) ? posix.relative(root.path, real) : undefined;
        return { path: relative ?? spell(this.session.place, real), display: relative ?? real, comparison: this.compare(before, after) };
    }
    compare(before, after) {
        const unreadable = ['oversized', 'binary'].find((kind) => kind === before || kind === after);
        if (unreadable)
            return { kind: unreadable };
        const [old, now] = [linesOf(before), linesOf(after)];
        const patch = this.differ.structuredPatch('', '', textOf(old), textOf(now), undefined, undefined, { context: 3, timeout: this.limits.diffTimeoutMs });
        const replaced = () => ({
            oldStart: 1,
            oldLines: old.length,
            newStart: 1,
            newLines: now.length,
            lines: [...old.map((line) => `-${line}`), ...now.map((line) => `+${line}`)],
        });
        return { kind: 'text', before: before !== 'absent', after: after !== 'absent', hunks: patch?.hunks ?? [replaced()], coarse: !patch };
    }
}
function withoutGit(error) {
    service.log(`this turn's list of changed files will miss what commands changed: ${error.message}`);
    return undefined;
}
function linesOf(side) {
    return typeof side === 'object' && side.text !== '' ? side.text.replace(/\n$/, '').split('\n') : [];
}
function textOf(lines) {
    return lines.map((line) => `${line}\n`).join('');
}
function summarize({ number, root }, all, maxFiles) {
    const files = all.map(({ path, display, comparison }) => {
        const lines = comparison.kind === 'text' ? comparison.hunks.flatMap((hunk) => hunk.lines) : [];
        const count = (sign) => lines.filter((line) => line.startsWith(sign)).length;
        return { path, display, added: count('+'), deleted: count('-'), ...(comparison.kind !== 'text' && { [comparison.kind]: true }) };
    });
    const sum = (what) => files.reduce((total, file) => total + file[what], 0);
    return { turn: number, cwd: root.dir, root: root.dir, files: files.slice(0, maxFiles), total: files.length, added: sum('added'), deleted: sum('deleted') };
}
