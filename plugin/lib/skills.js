import { posix } from 'node:path';
import { probe } from './probes.js';
const SKILL_FOLDER = /\/\.(dsh|agents)\/skills$/;
async function stampOf(session, signal) {
    const { probes } = session;
    if (!probes)
        return undefined;
    await probe(session, probes, posix.join(session.place.path, '.agents/skills'), signal).catch(() => { });
    if (probes.failure !== undefined || signal.aborted)
        return undefined;
    const present = [...probes.answers].flatMap(([path, { info }]) => (info ? [{ path, version: info.version }] : []));
    const folders = present.filter(({ path }) => SKILL_FOLDER.test(path));
    const repositories = folders.length > 0 ? present.filter(({ path }) => path.endsWith('/.git')) : [];
    return JSON.stringify([...folders.map(({ path, version }) => path + version), ...repositories.map(({ path }) => path)].toSorted());
}
export function followSkills(root) {
    let forgetSkills;
    root.inject(['skills'], (ctx) => {
        ctx.skills.registerProvider(({ invalidate }) => {
            forgetSkills = invalidate;
            return { name: 'dshremote', list: () => Promise.resolve([]), get: () => Promise.resolve(undefined) };
        });
    });
    const stamps = new WeakMap();
    return async (session, signal) => {
        const stamp = forgetSkills && (await stampOf(session, signal));
        if (stamp === undefined)
            return;
        if ((stamps.get(session) ?? stamp) !== stamp)
            forgetSkills?.();
        stamps.set(session, stamp);
    };
}
