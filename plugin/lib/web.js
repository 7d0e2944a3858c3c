import { service } from './runtime.js';
import { whileListening } from './service.js';
const LOOPBACK = /^(127\.\d+\.\d+\.\d+|::1|localhost)$/;
export function refusal(listensOn, peer, config) {
    if (peer !== undefined && peer.principal?.kind !== 'owner')
        return 'only the owner of this DSH may use its remote machines';
    if (config.allowTrustedHosts === true || listensOn === undefined || LOOPBACK.test(listensOn))
        return undefined;
    return `DSH listens on ${listensOn}, where other computers can reach it: listen on 127.0.0.1, or set allowTrustedHosts for the dshremote plugin`;
}
export function servePage(root, config) {
    root.inject(['connection', 'webServer'], (ctx) => {
        const { connection, webServer } = ctx;
        service.flags.push('--web');
        const answer = async (...[endpoint, payload, signal, peer]) => {
            const refused = refusal(webServer.host, peer, config);
            if (endpoint === 'local-picker')
                return { value: localPicker(ctx) };
            if (refused)
                return { problem: { code: 'refused', message: refused } };
            const call = service.open('gui', { endpoint, payload }, signal);
            return (await whileListening(signal, () => call.abandon(), call.gather())).result;
        };
        const handler = async (...call) => ({
            ok: true,
            value: await answer(...call).catch((error) => ({ problem: { code: 'service', message: error.message } })),
        });
        connection.rpc.handle('/dshremote', handler, { authority: config.allowTrustedHosts === true ? 'trusted-host' : 'loopback' });
    });
}
function localPicker(ctx) {
    const picker = ctx.get('directoryPicker');
    return picker?.capability().kind;
}
