import { service } from './runtime.js';
import { ServiceError } from './service.js';
export function openProbes(session, after) {
    session.probes = { after, answers: new Map(), ahead: new Map() };
}
export function closeProbes(session) {
    session.probes = undefined;
}
export async function probe(session, probes, path, signal) {
    const snapshot = probes.answers.size === 0 && probes.after?.latest?.snapshot;
    if (snapshot)
        learn(probes, JSON.parse(snapshot.toString()));
    while (probes.failure === undefined && !probes.answers.has(path) && probes.fetching)
        await probes.fetching.catch(() => { });
    if (probes.failure === undefined && !probes.answers.has(path)) {
        await (probes.fetching = fetchAnswers(session, probes, path, signal).finally(() => (probes.fetching = undefined)));
    }
    const answer = probes.answers.get(path) ?? session.lasting.get(path);
    if (!answer)
        throw probes.failure;
    if (path.endsWith('/.git') || session.lasting.has(path))
        session.lasting.set(path, answer);
    if (answer.error)
        throw new ServiceError(answer.error);
    return answer.info ?? null;
}
export async function probeWorkingFolder(session, inTool, path, signal) {
    if (inTool)
        return session.lasting.get(path)?.info;
    const info = session.probes && (await probe(session, session.probes, path, signal));
    if (info)
        session.lasting.set(path, { info });
    return info ?? undefined;
}
function learn(probes, answers) {
    for (const [path, probed] of Object.entries(answers))
        probes.answers.set(path, probed);
}
async function fetchAnswers(session, probes, path, signal) {
    const request = { workspace: session.dir, session: session.id, after: probes.after, path };
    probes.after = undefined;
    try {
        learn(probes, (await service.ask('probe', request, signal)).result);
    }
    catch (error) {
        if (signal?.aborted)
            throw error;
        probes.failure = error;
    }
}
export function fetchSkills(session, probes, entries) {
    for (const { type, target } of entries) {
        const path = type === 'directory' ? `${target.displayPath}/SKILL.md` : target.displayPath;
        if (!path.endsWith('.md'))
            continue;
        const request = { workspace: session.dir, session: session.id, toolCall: 'skills', together: entries.length, cwd: '.', path };
        probes.ahead.set(path, service.ask('resolve', request).then(({ result }) => result, () => undefined));
    }
}
