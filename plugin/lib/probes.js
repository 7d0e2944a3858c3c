import { service } from './runtime.js';
import { ServiceError } from './service.js';
export function openProbes(session, after) {
    session.probes = { after, answers: new Map() };
}
export function closeProbes(session) {
    session.probes = undefined;
}
export async function probe(session, probes, path, signal) {
    if (probes.failure !== undefined)
        throw probes.failure;
    if (!probes.answers.has(path)) {
        const request = { workspace: session.dir, session: session.id, after: probes.after, path };
        probes.after = undefined;
        try {
            const { result } = await service.ask('probe', request, signal);
            for (const [name, probed] of Object.entries(result))
                probes.answers.set(name, probed);
        }
        catch (error) {
            if (!signal?.aborted)
                probes.failure = error;
            throw error;
        }
    }
    const { info, error } = probes.answers.get(path) ?? {};
    if (error)
        throw new ServiceError(error);
    return info ?? null;
}
