import LocalFileReferences from '@deepseek-ai/dsh-file-reference-local';
import { remoteSessionOf } from './caller.js';
import { service } from './runtime.js';
export default class RoutingFileReferences extends LocalFileReferences {
    settings;
    constructor(ctx, config) {
        super(ctx, config);
        this.settings = config;
    }
    async list(agent, query, signal) {
        const session = remoteSessionOf(agent.session);
        if (!session)
            return super.list(agent, query, signal);
        const { maxResults, excludedDirectories } = this.settings;
        const request = { workspace: session.dir, query, maxResults, excludedDirectories };
        return (await service.ask('complete', request, signal)).result;
    }
}
