import SandboxPwshExecutor from '@deepseek-ai/dsh-pwsh-sandbox';
import { routeCommands } from './shell.js';
export default class RoutingPwshExecutor extends SandboxPwshExecutor {
}
routeCommands(RoutingPwshExecutor);
