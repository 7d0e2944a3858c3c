import { service } from './runtime.js';
import { ServiceError } from './service.js';
export function openProbes(session, after) {
    session.probes = { after, answers: new Map(), ahead: new Map() };
}
export function closeProbes(session) {
    session.probes = undefined;
}
export async function probe(session, probes, path, signal) {
    if (probes.failure === undefined && !probes.answers.has(path))
        await fetchAnswers(session, probes, path, signal);
    const answer = probes.answers.get(path) ?? session.repositories.get(path);
    if (!answer)
        throw probes.failure;
    if (path.endsWith('/.git'))
        session.repositories.set(path, answer);
    if (answer.error)
        throw new ServiceError(answer.error);
    return answer.info ?? null;
}
async function fetchAnswers(session, probes, path, signal) {
    const request = { workspace: session.dir, session: session.id, after: probes.after, path };
    probes.after = undefined;
    try {
        const { result } = await service.ask('probe', request, signal);
        for (const [name, probed] of Object.entries(result))
            probes.answers.set(name, probed);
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
        const request = { workspace: session.dir, session: session.id, toolCall: 'skills', cwd: '.', path };
        probes.ahead.set(path, service.ask('resolve', request).then(({ result }) => result, () => undefined));
    }
}
