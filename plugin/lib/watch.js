import { service } from './runtime.js';
import { whileListening } from './service.js';
import { fileError } from './target.js';
export async function watch({ session }, file, changed, signal) {
    const call = service.open('watch', { workspace: session?.dir, target: file }, signal);
    const events = call[Symbol.asyncIterator]();
    try {
        await whileListening(signal, () => call.abandon(), events.next());
    }
    catch (error) {
        signal.throwIfAborted();
        throw fileError(error, 'watch');
    }
    let closed = false;
    const following = (async () => {
        try {
            for await (const _ of events)
                if (!closed)
                    changed();
        }
        catch (error) {
            if (!closed)
                changed(fileError(error, 'watch'));
        }
        finally {
            call.abandon();
        }
    })();
    const ended = following.catch(() => { });
    return async () => {
        closed = true;
        call.abandon();
        await ended;
    };
}
