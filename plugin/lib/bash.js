import SandboxBashExecutor from '@deepseek-ai/dsh-bash-sandbox';
import { routeCommands } from './shell.js';
export default class RoutingBashExecutor extends SandboxBashExecutor {
}
routeCommands(RoutingBashExecutor);
