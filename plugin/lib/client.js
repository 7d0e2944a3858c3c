window.__ModuleLoader__.load({ id: "dshremote", factory(require) {
const module = { exports: {} };
try {
"use strict";
var __defProp = Object.defineProperty;
var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
var __getOwnPropNames = Object.getOwnPropertyNames;
var __hasOwnProp = Object.prototype.hasOwnProperty;
var __export = (target, all) => {
  for (var name in all)
    __defProp(target, name, { get: all[name], enumerable: true });
};
var __copyProps = (to, from, except, desc) => {
  if (from && typeof from === "object" || typeof from === "function") {
    for (let key of __getOwnPropNames(from))
      if (!__hasOwnProp.call(to, key) && key !== except)
        __defProp(to, key, { get: () => from[key], enumerable: !(desc = __getOwnPropDesc(from, key)) || desc.enumerable });
  }
  return to;
};
var __toCommonJS = (mod) => __copyProps(__defProp({}, "__esModule", { value: true }), mod);

// index.tsx
var index_exports = {};
__export(index_exports, {
  apply: () => apply
});
module.exports = __toCommonJS(index_exports);

// DirectoryFlow.tsx
var import_react18 = require("react");

// Dialog.tsx
var import_dsh_client_ui_primitives = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react2 = require("react");
var import_react_dom = require("react-dom");

// Icon.tsx
var import_jsx_runtime = require("react/jsx-runtime");
var PATHS = {
  server: "M3.5 2.5h9a1 1 0 0 1 1 1v2.5a1 1 0 0 1-1 1h-9a1 1 0 0 1-1-1V3.5a1 1 0 0 1 1-1ZM3.5 9h9a1 1 0 0 1 1 1v2.5a1 1 0 0 1-1 1h-9a1 1 0 0 1-1-1V10a1 1 0 0 1 1-1ZM5 4.75h.5M5 11.25h.5",
  folder: "M1.75 4.25a1.5 1.5 0 0 1 1.5-1.5h2.6l1.6 1.75h5.3a1.5 1.5 0 0 1 1.5 1.5v5.75a1.5 1.5 0 0 1-1.5 1.5h-9.5a1.5 1.5 0 0 1-1.5-1.5Z",
  home: "M2.75 7 8 2.5 13.25 7v5.5a1 1 0 0 1-1 1H9.75V9.5h-3.5v4H3.75a1 1 0 0 1-1-1Z",
  chevron: "m6.25 4 4 4-4 4",
  plus: "M8 3v10M3 8h10",
  close: "m4 4 8 8M12 4l-8 8",
  check: "m3.25 8.5 3.25 3.25 6.25-7",
  alert: "M8 2.25 14.25 13.25H1.75ZM8 6.5v3M8 11.4v.1",
  lock: "M4.25 7h7.5a1 1 0 0 1 1 1v4.5a1 1 0 0 1-1 1h-7.5a1 1 0 0 1-1-1V8a1 1 0 0 1 1-1ZM5.25 7V5.25a2.75 2.75 0 0 1 5.5 0V7",
  search: "M7.25 2.5a4.75 4.75 0 1 0 0 9.5 4.75 4.75 0 0 0 0-9.5ZM10.75 10.75l3 3",
  refresh: "M13.25 8a5.25 5.25 0 1 1-1.6-3.77L13.25 5.75M13.25 2.5v3.25H10",
  spinner: "M8 2.5A5.5 5.5 0 1 1 2.5 8"
};
function Icon({ name }) {
  return /* @__PURE__ */ (0, import_jsx_runtime.jsx)("svg", { className: `dr-icon dr-icon-${name}`, viewBox: "0 0 16 16", "aria-hidden": "true", children: /* @__PURE__ */ (0, import_jsx_runtime.jsx)("path", { d: PATHS[name] }) });
}

// en.ts
var en = {
  language: "en",
  cancel: "Cancel",
  close: "Close",
  continue: "Continue",
  retry: "Try again",
  loading: "Loading…",
  "machines.title": "Remote machines",
  "machines.intro": "The agent works on these machines over SSH or WSL, with the same tools as here. Nothing is installed on them.",
  "machines.none": "No machines yet",
  "machines.none.hint": "Add any Linux machine that you can reach with ssh.",
  "machine.add": "Add machine",
  "machine.edit": "Edit",
  "machine.edit.title": "Edit {name}",
  "machine.remove": "Remove",
  "machine.connect": "Connect",
  "machine.reconnect": "Reconnect",
  "machine.restore": "Add it again",
  "machine.through": "through {hops}",
  "machine.workspaces": "Workspaces",
  "machine.offline": "{name} is offline",
  "machine.stranded": "{name} was removed, so this workspace is stranded",
  "machine.stranded.all": "These workspaces are stranded until the machine is added again.",
  "machine.unrecorded": "Its address is not on record. Add the machine, then its workspace.",
  "status.idle": "Not connected",
  "status.connecting": "Connecting…",
  "status.connected": "Connected",
  "status.offline": "Offline",
  "status.removed": "Removed",
  "offers.aliases": "From your SSH config",
  "offers.add": "Add {name}",
  "offers.more": "{count} more",
  "offers.importable": "From dsh-remote-development",
  "offers.import": "Import {names}",
  "wsl.distros": "WSL distributions",
  "wsl.running": "Running",
  "wsl.stopped": "Stopped",
  "wsl.default": "default",
  "wsl.refresh": "Refresh the distributions",
  "wsl.runIn": "Run commands in",
  "wsl.runIn.here": "This computer",
  "wsl.form.hint": "The WSL distribution {name}. It needs no login.",
  "wsl.user.placeholder": "The default user",
  "wsl.automountRoot.placeholder": "As it reports, usually /mnt",
  "remove.title": "Remove {name}?",
  "remove.effect": "Its commands are stopped and its remembered passwords forgotten. No file on the machine is touched.",
  "remove.strands": "These workspaces will be stranded until you add the machine again:",
  "remove.strands.none": "It has no workspaces.",
  "form.host": "Host",
  "form.host.placeholder": "Address, alias, or paste an ssh command",
  "form.port": "Port",
  "form.user": "User",
  "form.user.placeholder": "As ssh would choose",
  "form.name": "Name",
  "form.name.placeholder": "Same as the host",
  "form.login": "Log in with",
  "form.login.agent": "SSH agent",
  "form.login.key": "Key file",
  "form.login.password": "Password",
  "form.agent.hint": "Uses your SSH agent and usual keys, as ssh does, and asks if more is needed.",
  "form.keyFile": "Path of the private key",
  "form.password.placeholder": "Leave empty to be asked",
  "form.password.unchanged": "Leave empty to change nothing",
  "form.remember": "Remember",
  "form.remember.hint": "in the system keyring, or without one until DSH stops",
  "form.jump": "Jump hosts",
  "form.jump.number": "Jump host {number}",
  "form.jump.placeholder": "A saved machine, or user@host:port",
  "form.jump.add": "Add jump host",
  "form.jump.remove": "Remove jump host {number}",
  "form.jump.login": "Login…",
  "form.automountRoot": "Folder of the Windows drives",
  "form.color": "Colour",
  "form.color.custom": "Another colour",
  "form.save": "Save",
  "form.leftOut": "Left out: {settings}. A page may not set ssh options, as some run programs on this computer. Put them in ~/.ssh/config and use the alias.",
  "color.blue": "Blue",
  "color.orange": "Orange",
  "color.green": "Green",
  "color.purple": "Purple",
  "color.pink": "Pink",
  "color.teal": "Teal",
  "color.gold": "Gold",
  "color.red": "Red",
  "test.start": "Test connection",
  "test.cancel": "Cancel test",
  "test.title": "Connection test",
  "test.running": "Testing…",
  "test.cancelled": "Test cancelled",
  "test.passed": "Ready for the agent",
  "test.limited": "Connected, with notes",
  "test.failed": "Failed at: {stage}",
  "test.ok": "Passed",
  "test.warning": "Warning",
  "test.step.failed": "Failed",
  "stage.cause": "{stage}: {cause}",
  "stage.note": "Note",
  "stage.config": "Settings",
  "stage.tcp": "Network",
  "stage.handshake": "Handshake",
  "stage.host key": "Host key",
  "stage.login": "Login",
  "stage.wsl": "WSL",
  "stage.drives": "Drives",
  "stage.shell": "Shell",
  "stage.sftp": "SFTP",
  "stage.round trip": "Round trip",
  "stage.system": "System",
  "stage.search": "Search",
  "stage.confinement": "Sandbox",
  "fix.config": "Check the host, the jump hosts and your SSH config.",
  "fix.tcp": "Check the address and port, that the machine is up, and your VPN or firewall.",
  "fix.handshake": "Check that an SSH server listens on this port and has not blocked you.",
  "fix.host key": "Ask the machine’s owner for its fingerprint. If it matches, connect again and trust the key.",
  "fix.login": "Check the user name, and the password or key.",
  "fix.shell": "Check the account’s login shell and start-up files.",
  "fix.sftp": "Large files are slower without SFTP: check Subsystem and MaxSessions in sshd_config, and that the start-up files print nothing.",
  "fix.round trip": "Check the network and the server’s log.",
  "fix.confinement": "Install bubblewrap on the machine, or commands run only with full access.",
  "ask.password": "Password for {name}",
  "ask.password.label": "Password",
  "ask.passphrase": "Unlock the key for {name}",
  "ask.passphrase.label": "Passphrase",
  "ask.challenge": "Verification for {name}",
  "ask.challenge.label": "Answer",
  "ask.reconnect": "Log in to {name} again?",
  "ask.reconnect.text": "The connection has ended, and logging in needs you.",
  "ask.changed-host-key": "The host key of {name} has changed",
  "ask.changed-host-key.text": "Someone may be intercepting the connection, or the machine was reinstalled. No password or file has been sent.",
  "ask.unknown-host-key": "The host key of {name} is not known",
  "ask.unknown-host-key.text": "This machine accepts only keys that you have checked.",
  "ask.hop": "jump host to {name}",
  "ask.again": "That was not accepted. Try again.",
  "ask.key.known": "Known key",
  "ask.key.offered": "Offered key",
  "ask.key.checked": "I have checked this fingerprint with the machine’s owner",
  "ask.key.trust": "Trust the key",
  "ask.key.refuse": "Don’t connect",
  "flow.title": "Select Workspace Directory",
  "flow.local": "Local",
  "flow.remote": "Remote",
  "flow.machine": "Machine",
  "flow.recent": "Recent",
  "flow.native": "Choose a folder on this computer.",
  "flow.native.open": "Choose folder…",
  "flow.native.waiting": "Waiting for the system’s folder chooser…",
  "folders.path": "Path",
  "folders.home": "Home",
  "folders.list": "Folders",
  "folders.filter": "Filter, or type a path",
  "folders.go": "Press Enter to go to {path}",
  "folders.hidden": "Show hidden",
  "folders.new": "New folder",
  "folders.new.name": "Folder name",
  "folders.create": "Create",
  "folders.open": "Open",
  "folders.back": "Back",
  "folders.empty": "No folders here",
  "folders.empty.hint": "Open this one, or create a folder in it.",
  "folders.onlyHidden": "Only hidden folders here",
  "folders.noMatch": "No folder matches “{filter}”",
  "folders.truncated": "Too many folders to list; only the beginning is shown.",
  "problem.host": "Enter a host name, an address or an SSH alias.",
  "problem.pasted": "This is not an ssh command that can be used here.",
  "problem.port": "Use 1 to 65535.",
  "problem.user": "This cannot be a user name.",
  "problem.name": "Use two or more letters, digits or . _ @ + -",
  "problem.name.taken": "Another machine has this name.",
  "problem.jump": "Give a saved machine’s name, or user@host:port.",
  "problem.keyFile": "Give the path of the key file, not its content.",
  "problem.in-use": "It is a jump host of another machine. Edit or remove that one first.",
  "problem.folder-name": "A folder’s name cannot hold a slash.",
  "problem.not-on-drive": "Only a folder on a Windows drive can run in a distribution.",
  "problem.not-openable": "This file is on another machine. Fetch it with dshremote cp.",
  "problem.unattended": "The login needed you while no browser was open.",
  "problem.dismissed": "The login was cancelled.",
  "problem.lost": "The connection was lost. The agent’s next step tries again.",
  "problem.service": "Remote machines are unavailable. Local work is not affected.",
  "problem.refused": "Remote machines can be used only from the computer that runs DSH.",
  "problem.at.login": "The login failed",
  "problem.at.host key": "The host key is not trusted",
  "problem.EEXIST": "That name is taken.",
  "problem.FS_NOT_FOUND": "There is no such folder",
  "problem.FS_NOT_DIRECTORY": "That is a file, not a folder",
  "problem.FS_PERMISSION_DENIED": "You don’t have permission for that folder",
  "problem.MACHINE_UNAVAILABLE": "The machine is offline"
};

// host.ts
var import_react = require("react");
var host;
function setHost(ctx) {
  host = ctx;
}
function localFolders() {
  const services = ["uiWorkspace", "workspaces"].map((name) => host.get(name));
  return services.find((service) => service?.listDirectory);
}
function hostWorkspaces() {
  return host.get("workspaces")?.list;
}
function hostSessions() {
  return host.get("sessions")?.list;
}
function useObservable(source) {
  return (0, import_react.useSyncExternalStore)((listener) => source.subscribe(listener), () => source.getSnapshot());
}

// phrases.ts
var BLANK = /\{\w+\}|\[\w+\]|<\w+>/g;
function translator(phrases) {
  const rules = Object.entries(phrases).map(([source, target]) => {
    const blanks = source.match(BLANK) ?? [];
    const captures = blanks.map((blank) => blank.startsWith("[") ? "(\\S+)" : "(.+?)");
    const parts = fixedParts(source).map((part, at) => escaped(part) + (captures[at] ?? ""));
    return { pattern: new RegExp(`^${parts.join("")}$`), blanks, target };
  });
  return function translate(text) {
    for (const { pattern, blanks, target } of rules) {
      const [whole, ...values] = pattern.exec(text) ?? [];
      if (whole === void 0) continue;
      return target.replace(BLANK, (blank) => {
        const value = values[blanks.indexOf(blank)] ?? "";
        return blank.startsWith("<") ? translate(value) : value;
      });
    }
    return text;
  };
}
function fixedParts(phrase) {
  return phrase.split(BLANK);
}
function escaped(text) {
  return text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
}

// zh-phrases.ts
var servicePhrases = {
  "the server says: {text}": "服务器消息：{text}",
  "<cause> (the server says: {text})": "<cause>（服务器消息：{text}）",
  "<cause>; the ProxyCommand says: {text}": "<cause>；ProxyCommand 的输出：{text}",
  "<cause>, after it sent {text}": "<cause>，此前它发送了 {text}",
  "cannot list the WSL distributions: <cause>": "无法列出 WSL 发行版：<cause>",
  "cannot list {path}: <cause>": "无法列出 {path}：<cause>",
  "cannot create {path}: <cause>": "无法创建 {path}：<cause>",
  "it has too many folders; type the path of the one that you want": "其中的文件夹太多，请直接输入所需文件夹的路径",
  "not found": "不存在",
  "not a directory": "不是文件夹",
  "permission denied": "没有权限",
  "cannot start the WSL distribution [name]: <cause>": "无法启动 WSL 发行版 [name]：<cause>",
  "check that `wsl --list` works": "请确认 `wsl --list` 能正常运行",
  'wsl.exe said "{text}": <advice>': "wsl.exe 的输出：{text}。<advice>",
  "`dshremote machine distros` lists the installed ones": "可用 `dshremote machine distros` 查看已安装的发行版",
  "[name] is running": "[name] 正在运行",
  "none is mounted": "未挂载任何驱动器",
  "under [root]": "位于 [root]",
  "to use Windows paths, turn [automount] on in /etc/wsl.conf": "如需使用 Windows 路径，请在 /etc/wsl.conf 中启用 [automount]",
  "{sandbox}, partial: a command can start Windows programs": "{sandbox}，仅部分生效：命令仍可启动 Windows 程序",
  "ProxyCommand started": "已启动 ProxyCommand",
  "no answer from [address] within {time}": "[address] 在 {time} 内没有响应",
  "no answer within {time}": "{time} 内没有响应",
  "the server disconnected, {text}": "服务器断开了连接：{text}",
  "[address] closed the connection": "[address] 关闭了连接",
  "[setting] in ssh_config is ignored: {effect}": "已忽略 ssh_config 中的 [setting]：{effect}",
  "the host key of [host] is not known; it offers {key}": "[host] 的主机密钥未知，它提供的是 {key}",
  "the host key of [host] has changed, so this may be another machine; it offers {key}, but the known key is {known}": "[host] 的主机密钥已变更，对方可能是另一台主机。它提供的是 {key}，而已知密钥是 {known}",
  "host key {key} is revoked at {source}": "主机密钥 {key} 已被吊销，见 {source}",
  "{key}, first seen and now recorded": "{key}（首次连接，已记录）",
  "{key}, known from {source}": "{key}（已记录于 {source}）",
  "{key}, certified by the authority at {source}": "{key}（由 {source} 中的证书机构签发）",
  "{key}, not checked, as ssh_config asks": "{key}（按 ssh_config 的要求未作校验）",
  "<cause>; the agent at [address] cannot be reached": "<cause>；无法连接位于 [address] 的 SSH 代理",
  "permission denied for [account]; the server takes {methods} and refused <tried>": "[account] 登录被拒绝。服务器接受 {methods}，但拒绝了：<tried>",
  "permission denied for [account]; the server takes {methods}": "[account] 登录被拒绝。服务器接受 {methods}",
  "the server refused the password": "服务器拒绝了该密码",
  "the server refused <tried>, so <cause>": "服务器拒绝了：<tried>，因此<cause>",
  "the login needs <what>: <cause>": "登录需要<what>：<cause>",
  "a password": "密码",
  "another password, as the last was refused": "另一个密码（上一个已被拒绝）",
  "the question was cancelled": "询问已取消",
  "nobody answered within {time}": "{time} 内无人回答",
  "the connection has ended, and its login needs a person: <cause>": "连接已断开，重新登录需要你的参与：<cause>",
  "logging in again was declined": "你拒绝了重新登录",
  "the remembered password was refused and is forgotten": "已记住的密码被拒绝，现已清除",
  "the {secret} is now in the OS keyring": "已存入系统钥匙串",
  "no OS keyring is available, so the secret is kept in memory only, until this process ends ({cause})": "没有可用的系统钥匙串，密码仅保留在内存中，直到 DSH 退出（{cause}）",
  "Enter passphrase for key {path}": "请输入密钥 {path} 的口令",
  "cannot use key {path}: <cause>": "无法使用密钥 {path}：<cause>",
  "it is not a key file: check the path": "这不是密钥文件，请检查路径",
  "<cause>: check the path": "<cause>，请检查路径",
  "it is a PuTTY key: convert it with {command}": "这是 PuTTY 密钥，请用 {command} 转换",
  "it holds no private key: name a file made by ssh-keygen": "文件中没有私钥，请指定由 ssh-keygen 生成的文件",
  "it is a public key, and the agent does not hold its private key: name the private file, or load that with ssh-add": "这是公钥，且 SSH 代理中没有对应的私钥。请指定私钥文件，或用 ssh-add 加载",
  "{system}, with no bash": "{system}，没有 bash",
  "[user], with no credentials": "[user]，无需凭据",
  "[user], with <methods>": "[user]，通过<methods>",
  "<first>, then <next>": "<first>，然后<next>",
  "password": "密码",
  "keyboard-interactive": "交互式验证",
  "key {path} in the agent": "SSH 代理中的密钥 {path}",
  "agent key {key}": "SSH 代理中的密钥 {key}",
  "key {path}": "密钥 {path}",
  "certificate {path}": "证书 {path}",
  "[shell], home {home}": "[shell]，主目录 {home}",
  "starts in {home}": "起始目录 {home}",
  "it shows other files than the shell, or gets no session beside it": "SFTP 看到的文件与 Shell 不同，或无法与 Shell 同时建立会话",
  "find and grep, unless the login PATH leads to ripgrep 14 or later, which is faster": "find 和 grep；若登录 PATH 中有 ripgrep 14 或更高版本，则使用更快的 ripgrep",
  "none: <cause>": "无：<cause>",
  "no sandbox is known for {kernel}": "没有适用于 {kernel} 的沙箱",
  "{sandbox} is not available (no {program}) and <more>": "{sandbox} 不可用（缺少 {program}）；<more>",
  "{sandbox} does not work ({text}) and <more>": "{sandbox} 无法运行（{text}）；<more>",
  "{sandbox} is not available (no {program})": "{sandbox} 不可用（缺少 {program}）",
  "{sandbox} does not work ({text})": "{sandbox} 无法运行（{text}）",
  "{sandbox}, partial on this kernel": "{sandbox}，在此内核上仅部分生效",
  "commands and search cannot run, because there is no room for our private folder": "没有可用的位置存放 dshremote 的私有目录，因此无法运行命令和搜索",
  "commands cannot run under workspace-write, because <cause>": "无法在 workspace-write 模式下运行命令：<cause>",
  "our own folder {path} lies in {root}, which Landlock would make writable": "dshremote 的私有目录 {path} 位于 {root} 之下，Landlock 会使其可写",
  "check the spelling of the host or alias, and your VPN or DNS": "请检查主机名或别名的拼写，以及 VPN 或 DNS",
  "check the host and port as the jump host sees them": "请检查从跳板机访问时的主机地址和端口",
  "check the port, and that sshd is running": "请检查端口，并确认 sshd 正在运行",
  "check the ProxyCommand in ssh_config": "请检查 ssh_config 中的 ProxyCommand",
  "check the user name, and that the key is in that account's ~/.ssh/authorized_keys": "请检查用户名，并确认该密钥已加入此账户的 ~/.ssh/authorized_keys",
  "BatchMode in ssh_config forbids asking for a password or code": "ssh_config 中的 BatchMode 禁止询问密码或验证码",
  "scripts run in sh, and the model is told so": "脚本将在 sh 中运行，模型会得知这一点",
  "install bubblewrap for full enforcement": "请安装 bubblewrap 以获得完整的限制",
  "let this account write in /dev/shm or /var/tmp, or free some space there": "请允许该账户写入 /dev/shm 或 /var/tmp，或清理其中的空间",
  "[account]:[port] through {hops}": "[account]:[port]，经由 {hops}",
  "[host]:[port] from {hop}": "[host]:[port]，从 {hop} 连接"
};
var systemPhrases = {
  "dial tcp [address]: connect: <cause>": "无法连接 [address]：<cause>",
  "dial tcp: lookup {name}: no such host": "找不到主机 {name}",
  "connection refused": "连接被拒绝",
  "no route to host": "没有通往该主机的路由",
  "network is unreachable": "网络不可达",
  "no such file or directory": "文件不存在"
};

// zh.ts
var zh = {
  language: "zh",
  cancel: "取消",
  close: "关闭",
  continue: "继续",
  retry: "重试",
  loading: "加载中…",
  "machines.title": "远程主机",
  "machines.intro": "智能体通过 SSH 或 WSL 在这些主机上工作，工具与本机相同，无需在主机上安装任何软件。",
  "machines.none": "还没有主机",
  "machines.none.hint": "任何能通过 ssh 访问的 Linux 主机都可以添加。",
  "machine.add": "添加主机",
  "machine.edit": "编辑",
  "machine.edit.title": "编辑 {name}",
  "machine.remove": "移除",
  "machine.connect": "连接",
  "machine.reconnect": "重新连接",
  "machine.restore": "重新添加",
  "machine.through": "经由 {hops}",
  "machine.workspaces": "工作区",
  "machine.offline": "{name} 已离线",
  "machine.stranded": "{name} 已被移除，此工作区暂不可用",
  "machine.stranded.all": "重新添加该主机之前，这些工作区不可用。",
  "machine.unrecorded": "没有该主机地址的记录。请先添加主机，再添加工作区。",
  "status.idle": "未连接",
  "status.connecting": "连接中…",
  "status.connected": "已连接",
  "status.offline": "离线",
  "status.removed": "已移除",
  "offers.aliases": "来自 SSH 配置",
  "offers.add": "添加 {name}",
  "offers.more": "另外 {count} 个",
  "offers.importable": "来自 dsh-remote-development",
  "offers.import": "导入 {names}",
  "wsl.distros": "WSL 发行版",
  "wsl.running": "运行中",
  "wsl.stopped": "已停止",
  "wsl.default": "默认",
  "wsl.refresh": "刷新发行版列表",
  "wsl.runIn": "命令运行于",
  "wsl.runIn.here": "本机",
  "wsl.form.hint": "WSL 发行版 {name}，无需登录。",
  "wsl.user.placeholder": "默认用户",
  "wsl.automountRoot.placeholder": "以发行版报告的为准，通常是 /mnt",
  "remove.title": "移除 {name}？",
  "remove.effect": "将停止其上正在运行的命令，并清除已记住的密码。主机上的文件不受影响。",
  "remove.strands": "重新添加该主机之前，以下工作区将不可用：",
  "remove.strands.none": "该主机没有工作区。",
  "form.host": "主机地址",
  "form.host.placeholder": "地址、别名，或粘贴 ssh 命令",
  "form.port": "端口",
  "form.user": "用户名",
  "form.user.placeholder": "与 ssh 的默认值相同",
  "form.name": "名称",
  "form.name.placeholder": "与主机地址相同",
  "form.login": "登录方式",
  "form.login.agent": "SSH 代理",
  "form.login.key": "密钥文件",
  "form.login.password": "密码",
  "form.agent.hint": "与 ssh 一样使用 SSH 代理和默认密钥，必要时再询问。",
  "form.keyFile": "私钥文件路径",
  "form.password.placeholder": "留空则在登录时询问",
  "form.password.unchanged": "留空则不作更改",
  "form.remember": "记住",
  "form.remember.hint": "保存在系统钥匙串中；若没有钥匙串，则保留到 DSH 退出",
  "form.jump": "跳板机",
  "form.jump.number": "跳板机 {number}",
  "form.jump.placeholder": "已保存的主机，或 user@host:port",
  "form.jump.add": "添加跳板机",
  "form.jump.remove": "移除跳板机 {number}",
  "form.jump.login": "登录方式…",
  "form.automountRoot": "Windows 驱动器的挂载目录",
  "form.color": "颜色",
  "form.color.custom": "其他颜色",
  "form.save": "保存",
  "form.leftOut": "已忽略：{settings}。部分 ssh 选项会在本机运行程序，因此不能在页面中设置。请写入 ~/.ssh/config 并使用别名。",
  "color.blue": "蓝色",
  "color.orange": "橙色",
  "color.green": "绿色",
  "color.purple": "紫色",
  "color.pink": "粉色",
  "color.teal": "青色",
  "color.gold": "金色",
  "color.red": "红色",
  "test.start": "测试连接",
  "test.cancel": "取消测试",
  "test.title": "连接测试",
  "test.running": "测试中…",
  "test.cancelled": "测试已取消",
  "test.passed": "连接正常，可以使用",
  "test.limited": "已连接，但有注意事项",
  "test.failed": "失败阶段：{stage}",
  "test.ok": "通过",
  "test.warning": "警告",
  "test.step.failed": "失败",
  "stage.cause": "{stage}：{cause}",
  "stage.note": "提示",
  "stage.config": "配置",
  "stage.tcp": "网络",
  "stage.handshake": "握手",
  "stage.host key": "主机密钥",
  "stage.login": "登录",
  "stage.wsl": "WSL",
  "stage.drives": "驱动器",
  "stage.shell": "Shell",
  "stage.sftp": "SFTP",
  "stage.round trip": "往返延迟",
  "stage.system": "系统",
  "stage.search": "搜索",
  "stage.confinement": "沙箱",
  "fix.config": "请检查主机地址、跳板机和 SSH 配置。",
  "fix.tcp": "请检查地址和端口、主机是否开机，以及 VPN 或防火墙。",
  "fix.handshake": "请确认该端口上是 SSH 服务，且未封禁你的地址。",
  "fix.host key": "请向主机管理员核对指纹。若一致，请重新连接并信任该密钥。",
  "fix.login": "请检查用户名，以及密码或密钥。",
  "fix.shell": "请检查该账户的登录 Shell 和启动文件。",
  "fix.sftp": "没有 SFTP 时，大文件传输较慢。请检查 sshd_config 中的 Subsystem 和 MaxSessions，并确认启动文件没有任何输出。",
  "fix.round trip": "请检查网络和服务器日志。",
  "fix.confinement": "请在主机上安装 bubblewrap，否则命令只能以完全访问权限运行。",
  "ask.password": "{name} 的密码",
  "ask.password.label": "密码",
  "ask.passphrase": "解锁 {name} 的密钥",
  "ask.passphrase.label": "密钥口令",
  "ask.challenge": "{name} 需要验证",
  "ask.challenge.label": "回答",
  "ask.reconnect": "重新登录 {name}？",
  "ask.reconnect.text": "连接已断开，重新登录需要你的参与。",
  "ask.changed-host-key": "{name} 的主机密钥已变更",
  "ask.changed-host-key.text": "连接可能正被他人拦截，也可能是主机被重装。尚未发送任何密码或文件。",
  "ask.unknown-host-key": "{name} 的主机密钥未知",
  "ask.unknown-host-key.text": "此主机只接受经你核对的密钥。",
  "ask.hop": "通往 {name} 的跳板机",
  "ask.again": "验证未通过，请重试。",
  "ask.key.known": "已知密钥",
  "ask.key.offered": "当前密钥",
  "ask.key.checked": "我已向主机管理员核对此指纹",
  "ask.key.trust": "信任此密钥",
  "ask.key.refuse": "不连接",
  "flow.title": "选择工作区目录",
  "flow.local": "本地",
  "flow.remote": "远程",
  "flow.machine": "主机",
  "flow.recent": "最近使用",
  "flow.native": "选择本机上的文件夹。",
  "flow.native.open": "选择文件夹…",
  "flow.native.waiting": "正在等待系统的文件夹选择窗口…",
  "folders.path": "路径",
  "folders.home": "主目录",
  "folders.list": "文件夹",
  "folders.filter": "筛选，或输入路径",
  "folders.go": "按回车键前往 {path}",
  "folders.hidden": "显示隐藏项",
  "folders.new": "新建文件夹",
  "folders.new.name": "文件夹名称",
  "folders.create": "创建",
  "folders.open": "打开",
  "folders.back": "返回",
  "folders.empty": "这里没有子文件夹",
  "folders.empty.hint": "可以直接打开此文件夹，或在其中新建。",
  "folders.onlyHidden": "这里只有隐藏文件夹",
  "folders.noMatch": "没有与“{filter}”匹配的文件夹",
  "folders.truncated": "文件夹过多，仅显示开头部分。",
  "problem.host": "请输入主机名、地址或 SSH 别名。",
  "problem.pasted": "无法使用这条 ssh 命令。",
  "problem.port": "范围为 1 至 65535。",
  "problem.user": "用户名无效。",
  "problem.name": "请使用两个以上的字母、汉字、数字或 . _ @ + -",
  "problem.name.taken": "已有同名主机。",
  "problem.jump": "请填写已保存的主机名称，或 user@host:port。",
  "problem.keyFile": "请填写密钥文件的路径，而不是其内容。",
  "problem.in-use": "它是另一台主机的跳板机，请先编辑或移除那台主机。",
  "problem.folder-name": "文件夹名称不能包含斜杠。",
  "problem.not-on-drive": "只有 Windows 驱动器上的文件夹才能在发行版中运行。",
  "problem.not-openable": "该文件位于另一台主机上，请用 dshremote cp 获取。",
  "problem.unattended": "登录需要你的参与，但当时没有打开浏览器。",
  "problem.dismissed": "登录已取消。",
  "problem.lost": "连接已断开，智能体的下一步操作会自动重试。",
  "problem.service": "远程主机功能暂不可用，本地工作不受影响。",
  "problem.refused": "远程主机只能在运行 DSH 的电脑上使用。",
  "problem.at.login": "登录失败",
  "problem.at.host key": "主机密钥不受信任",
  "problem.EEXIST": "该名称已存在。",
  "problem.FS_NOT_FOUND": "文件夹不存在",
  "problem.FS_NOT_DIRECTORY": "这是文件，不是文件夹",
  "problem.FS_PERMISSION_DENIED": "没有该文件夹的权限",
  "problem.MACHINE_UNAVAILABLE": "主机已离线"
};

// text.ts
var NAMESPACE = "dshremote";
var inChinese = translator({ ...servicePhrases, ...systemPhrases });
function registerText() {
  const disposers = [host.locale.register(NAMESPACE, "en", en), host.locale.register(NAMESPACE, "zh", zh)];
  return () => disposers.forEach((dispose) => dispose());
}
function t(key, values) {
  return host.locale.bind(NAMESPACE)(key, values);
}
function tryT(key, values) {
  return Object.hasOwn(en, key) ? t(key, values) : void 0;
}
function sentence(text) {
  return /^[a-z]+[ ,]/.test(text) && !/^(ssh|sh|rg|ripgrep) /.test(text) ? text.charAt(0).toUpperCase() + text.slice(1) : text;
}
function spoken(text) {
  return t("language") === "zh" ? inChinese(text) : text;
}
function advice(stage, fix) {
  const general = tryT(`fix.${stage}`);
  if (!fix) return general;
  if (spoken(fix) !== fix) return `${spoken(fix)}。`;
  return general === void 0 || t("language") === "en" ? `${sentence(fix)}.` : general;
}

// Dialog.tsx
var import_jsx_runtime2 = require("react/jsx-runtime");
var keepInside = (event) => event.stopPropagation();
function Dialog(props) {
  const element = (0, import_react2.useRef)(null);
  const titleId = (0, import_react2.useId)();
  (0, import_react2.useLayoutEffect)(() => {
    const dialog = element.current;
    dialog?.showModal();
    const start = props.interrupts ? dialog : dialog?.querySelector("[data-autofocus]");
    start?.focus();
    return () => dialog?.close();
  }, []);
  const cancel = (event) => {
    event.preventDefault();
    event.stopPropagation();
    props.onClose();
  };
  (0, import_react2.useEffect)(() => {
    const escape = (event) => {
      const topmost = [...document.querySelectorAll(".dr-dialog")].at(-1) === element.current;
      if (event.key === "Escape" && topmost && !event.isComposing && !event.defaultPrevented) cancel(event);
    };
    window.addEventListener("keydown", escape, true);
    return () => window.removeEventListener("keydown", escape, true);
  });
  return (0, import_react_dom.createPortal)(
    /* @__PURE__ */ (0, import_jsx_runtime2.jsxs)("dialog", { ref: element, tabIndex: -1, className: `dr dr-dialog dr-dialog-${props.size}`, "aria-labelledby": titleId, onCancel: cancel, onKeyDown: keepInside, onClick: keepInside, onPaste: keepInside, onSubmit: keepInside, children: [
      /* @__PURE__ */ (0, import_jsx_runtime2.jsxs)("header", { children: [
        /* @__PURE__ */ (0, import_jsx_runtime2.jsx)("h2", { id: titleId, children: props.title }),
        props.beside,
        /* @__PURE__ */ (0, import_jsx_runtime2.jsx)(import_dsh_client_ui_primitives.Button, { className: "dr-icon-button", "aria-label": t("close"), onClick: props.onClose, children: /* @__PURE__ */ (0, import_jsx_runtime2.jsx)(Icon, { name: "close" }) })
      ] }),
      props.children
    ] }),
    document.body
  );
}

// LocalTab.tsx
var import_dsh_client_ui_primitives6 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react10 = require("react");

// api.ts
var emptyForm = { id: "", name: "", host: "", port: "", user: "", login: "agent", keyFile: "", remember: false, jump: [], color: "" };
var Failure = class extends Error {
  problem;
  constructor(problem) {
    super(problem.message);
    this.problem = problem;
  }
};
function problemOf(error) {
  return error instanceof Failure ? error.problem : { code: "", message: error instanceof Error ? error.message : String(error) };
}
async function call(name, request, signal) {
  const result = await host.connection.rpc.call("/dshremote", name, request, signal).catch((error) => {
    throw new Failure({ code: error.message.includes("HTTP 403") ? "refused" : "service", message: error.message });
  });
  if (result.error) throw new Failure({ code: "service", message: result.error.message });
  const { value, problem } = result.value;
  if (problem) throw new Failure(problem);
  return value;
}
function connect(machine, password) {
  call("connect", { machine, password }).catch(() => {
  });
}

// controls.tsx
var import_dsh_client_ui_primitives2 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react3 = require("react");
var import_jsx_runtime3 = require("react/jsx-runtime");
function tinted(color) {
  return { "--dr-color": color || "gray" };
}
function Badge({ form }) {
  return /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)("span", { className: "dr-badge", style: tinted(form.color), children: [
    /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(Icon, { name: "server" }),
    /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("bdi", { children: form.name })
  ] });
}
function Status({ machine: { status, latencyMs } }) {
  return /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)("span", { className: `dr-status dr-status-${status}`, children: [
    status === "connecting" && /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(Icon, { name: "spinner" }),
    t(`status.${status}`),
    latencyMs !== void 0 && ` · ${latencyMs} ms`
  ] });
}
function Field({ label, error, onText, ...input }) {
  const id = (0, import_react3.useId)();
  return /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)("div", { className: "dr-field", children: [
    /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("label", { htmlFor: id, children: label }),
    /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(import_dsh_client_ui_primitives2.Input, { id, className: "dr-input", autoComplete: "off", autoCapitalize: "off", spellCheck: false, "aria-invalid": error !== void 0, "aria-describedby": `${id}-error`, onChange: (event) => onText(event.target.value), ...input }),
    error && /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("p", { id: `${id}-error`, className: "dr-error", role: "alert", children: error })
  ] });
}
function Checkbox({ children, onToggle, ...input }) {
  return /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)("label", { className: "dr-checkbox", children: [
    /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("input", { type: "checkbox", onChange: (event) => onToggle(event.target.checked), ...input }),
    /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("span", { children })
  ] });
}
function Remember(props) {
  return /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)(Checkbox, { ...props, children: [
    t("form.remember"),
    " ",
    /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("span", { className: "dr-hint", children: t("form.remember.hint") })
  ] });
}
function Notice({ tone, title, children, actions }) {
  return /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)("div", { className: `dr-notice dr-notice-${tone}`, role: "alert", children: [
    /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(Icon, { name: "alert" }),
    /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)("div", { children: [
      /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("p", { children: title }),
      children
    ] }),
    actions && /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("span", { className: "dr-actions", children: actions })
  ] });
}
function Placeholder({ icon, title, children }) {
  return /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)("div", { className: "dr-placeholder", role: "status", children: [
    /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(Icon, { name: icon }),
    /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("p", { children: title }),
    children
  ] });
}
function stageName({ stage, hop }) {
  const name = tryT(`stage.${stage ?? "note"}`) ?? stage ?? "";
  return hop ? `${name} (${hop})` : name;
}
function headline(problem) {
  return tryT(`problem.at.${problem.stage}`) ?? tryT(`problem.${problem.code}`) ?? sentence(spoken(problem.message));
}
var SELF_EXPLAINING = ["unattended", "dismissed", "lost"];
function Cause({ problem }) {
  if (SELF_EXPLAINING.includes(problem.code)) {
    return /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("p", { className: "dr-hint", title: problem.message, children: headline(problem) });
  }
  const fix = advice(problem.stage, problem.fix);
  const cause = problem.stage ? t("stage.cause", { stage: stageName(problem), cause: spoken(problem.message) }) : sentence(spoken(problem.message));
  return /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)(import_jsx_runtime3.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("p", { className: "dr-hint", children: cause }),
    fix && /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("p", { className: "dr-hint", children: fix })
  ] });
}
function Particulars({ problem }) {
  return tryT(`problem.${problem.code}`) && !SELF_EXPLAINING.includes(problem.code) ? /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(Cause, { problem }) : null;
}
function ProblemNotice({ problem }) {
  if (!problem) return null;
  return /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(Notice, { tone: "error", title: headline(problem), children: /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(Particulars, { problem }) });
}

// Distros.tsx
var import_dsh_client_ui_primitives3 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react5 = require("react");

// live.ts
var RETRY_MS = 2e3;
var current = { loaded: false, revision: "", machines: [], questions: [], tests: {} };
var listeners = /* @__PURE__ */ new Set();
var live = {
  getSnapshot: () => current,
  subscribe(listener) {
    listeners.add(listener);
    return () => listeners.delete(listener);
  }
};
function useLive() {
  return useObservable(live);
}
function findWorkspace(machines, anchor) {
  return machines.flatMap((machine) => machine.workspaces.map((workspace) => ({ machine, workspace }))).find(({ workspace }) => workspace.anchor === anchor);
}
function unconnected(machine) {
  return machine.status === "removed" ? machine : { ...machine, status: "idle", latencyMs: void 0 };
}
function show(next) {
  current = next;
  for (const listener of listeners) listener();
}
function startWatching() {
  const stopped = new AbortController();
  const { signal } = stopped;
  const tabs = new BroadcastChannel("dshremote");
  let polling = false;
  const share = (message) => {
    if (!signal.aborted) tabs.postMessage(message);
  };
  tabs.addEventListener("message", ({ data }) => {
    if (data !== "hello") show(data);
    else if (polling) share(current);
  });
  const poll = async () => {
    polling = true;
    while (!signal.aborted) {
      try {
        show({ ...await call("watch", { revision: current.revision }, signal), loaded: true });
      } catch (error) {
        show({ ...current, loaded: true, revision: "", machines: current.machines.map(unconnected), questions: [], problem: problemOf(error) });
      }
      share(current);
      if (current.problem) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  };
  share("hello");
  const turn = isSecureContext ? navigator.locks.request("dshremote", { signal }, poll) : poll();
  turn.catch(() => {
  });
  return () => {
    stopped.abort();
    tabs.close();
  };
}

// useAction.ts
var import_react4 = require("react");
function useAction() {
  const [state, setState] = (0, import_react4.useState)({});
  return {
    busy: state.busy === true,
    problem: state.problem,
    run(work) {
      if (state.busy) return;
      setState({ busy: true });
      work().then(
        () => setState({}),
        (error) => setState({ problem: problemOf(error) })
      );
    },
    clear: () => setState(({ busy }) => ({ busy }))
  };
}

// Distros.tsx
var import_jsx_runtime4 = require("react/jsx-runtime");
var lastListed = [];
function useDistros() {
  const [listed, setListed] = (0, import_react5.useState)({ distros: lastListed });
  const refresh = () => call("distros", {}).then(
    (distros) => setListed({ distros: lastListed = distros }),
    (error) => {
      const problem = problemOf(error);
      if (problem.code === "distros") setListed({ distros: lastListed = [], problem });
    }
  );
  const connected = useLive().machines.filter(({ form, status }) => form.distro && status === "connected").length;
  (0, import_react5.useEffect)(() => void refresh(), [connected]);
  return { ...listed, refresh };
}
function Distros({ chosen, onChoose }) {
  const { distros, problem, refresh } = useDistros();
  const action = useAction();
  if (distros.length === 0 && !problem) return null;
  const use = async (distro) => {
    const id = await call("use-distro", { distro });
    connect(id);
    onChoose?.(id);
  };
  return /* @__PURE__ */ (0, import_jsx_runtime4.jsxs)("div", { className: "dr-distros", children: [
    /* @__PURE__ */ (0, import_jsx_runtime4.jsxs)("div", { className: "dr-chips", role: "group", "aria-label": t("wsl.distros"), children: [
      /* @__PURE__ */ (0, import_jsx_runtime4.jsx)("span", { className: "dr-hint", children: "WSL" }),
      distros.map(({ name, running, default: isDefault }) => /* @__PURE__ */ (0, import_jsx_runtime4.jsxs)(import_dsh_client_ui_primitives3.Button, { size: "sm", variant: "outline", "aria-current": name.toLowerCase() === chosen?.toLowerCase(), onClick: () => action.run(() => use(name)), children: [
        /* @__PURE__ */ (0, import_jsx_runtime4.jsx)("bdi", { className: "dr-clip", children: name }),
        " ",
        /* @__PURE__ */ (0, import_jsx_runtime4.jsxs)("span", { className: `dr-status ${running ? "dr-status-connected" : ""}`, children: [
          t(running ? "wsl.running" : "wsl.stopped"),
          isDefault && ` · ${t("wsl.default")}`
        ] })
      ] }, name)),
      /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(import_dsh_client_ui_primitives3.Button, { size: "sm", icon: /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Icon, { name: action.busy ? "spinner" : "refresh" }), "aria-label": t("wsl.refresh"), title: t("wsl.refresh"), onClick: () => action.run(refresh) })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(ProblemNotice, { problem: problem ?? action.problem })
  ] });
}
function RunIn({ value, onChoose }) {
  const { distros } = useDistros();
  if (distros.length === 0) return null;
  return /* @__PURE__ */ (0, import_jsx_runtime4.jsxs)("label", { className: "dr-row dr-machine-bar", children: [
    /* @__PURE__ */ (0, import_jsx_runtime4.jsx)("span", { className: "dr-hint", children: t("wsl.runIn") }),
    /* @__PURE__ */ (0, import_jsx_runtime4.jsxs)("span", { className: "dr-select", children: [
      /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Icon, { name: "server" }),
      /* @__PURE__ */ (0, import_jsx_runtime4.jsxs)("select", { "aria-label": t("wsl.runIn"), value, onChange: (event) => onChoose(event.target.value), children: [
        /* @__PURE__ */ (0, import_jsx_runtime4.jsx)("option", { value: "", children: t("wsl.runIn.here") }),
        distros.map(({ name }) => /* @__PURE__ */ (0, import_jsx_runtime4.jsxs)("option", { value: name, children: [
          "WSL · ",
          name
        ] }, name))
      ] }),
      /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Icon, { name: "chevron" })
    ] })
  ] });
}

// FolderBrowser.tsx
var import_dsh_client_ui_primitives5 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react9 = require("react");
var import_react_dom2 = require("react-dom");

// FolderList.tsx
var import_react6 = require("react");
var import_jsx_runtime5 = require("react/jsx-runtime");
var ROW_HEIGHT = 32;
var DRAWN = 40;
var AHEAD = 10;
function FolderList({ id, folders, active, onEnter }) {
  const element = (0, import_react6.useRef)(null);
  const [topRow, setTopRow] = (0, import_react6.useState)(0);
  (0, import_react6.useLayoutEffect)(() => {
    const list = element.current;
    if (!list) return;
    const top = Math.max(active, 0) * ROW_HEIGHT;
    list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + ROW_HEIGHT - list.clientHeight));
    setTopRow(Math.floor(list.scrollTop / ROW_HEIGHT));
  }, [active, folders]);
  const first = Math.max(topRow - AHEAD, 0);
  return /* @__PURE__ */ (0, import_jsx_runtime5.jsx)("div", { ref: element, id, className: "dr-folders", role: "listbox", tabIndex: -1, "aria-label": t("folders.list"), onScroll: (event) => setTopRow(Math.floor(event.currentTarget.scrollTop / ROW_HEIGHT)), children: /* @__PURE__ */ (0, import_jsx_runtime5.jsx)("div", { role: "presentation", style: { height: folders.length * ROW_HEIGHT, paddingTop: first * ROW_HEIGHT }, children: folders.slice(first, first + DRAWN).map((folder, offset) => /* @__PURE__ */ (0, import_jsx_runtime5.jsxs)(
    "div",
    {
      id: `${id}-${first + offset}`,
      role: "option",
      "aria-selected": first + offset === active,
      "aria-posinset": first + offset + 1,
      "aria-setsize": folders.length,
      style: { height: ROW_HEIGHT },
      onClick: (event) => event.detail > 1 || onEnter(folder),
      children: [
        /* @__PURE__ */ (0, import_jsx_runtime5.jsx)(Icon, { name: "folder" }),
        /* @__PURE__ */ (0, import_jsx_runtime5.jsx)("bdi", { className: "dr-clip dr-spacer", children: folder.name }),
        /* @__PURE__ */ (0, import_jsx_runtime5.jsx)(Icon, { name: "chevron" })
      ]
    },
    first + offset
  )) }) });
}

// NewFolder.tsx
var import_dsh_client_ui_primitives4 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react7 = require("react");
var import_jsx_runtime6 = require("react/jsx-runtime");
function NewFolder({ parent, create, onClose }) {
  const [name, setName] = (0, import_react7.useState)("");
  const action = useAction();
  const submit = (event) => {
    event.preventDefault();
    action.run(() => create(name.trim()));
  };
  return /* @__PURE__ */ (0, import_jsx_runtime6.jsxs)(Dialog, { title: t("folders.new"), size: "small", onClose, children: [
    /* @__PURE__ */ (0, import_jsx_runtime6.jsx)("p", { className: "dr-subtitle dr-hint", children: parent }),
    /* @__PURE__ */ (0, import_jsx_runtime6.jsxs)("form", { onSubmit: submit, children: [
      /* @__PURE__ */ (0, import_jsx_runtime6.jsx)("div", { className: "dr-body", children: /* @__PURE__ */ (0, import_jsx_runtime6.jsx)(Field, { label: t("folders.new.name"), value: name, error: action.problem && headline(action.problem), onText: (text) => (setName(text), action.clear()), "data-autofocus": true }) }),
      /* @__PURE__ */ (0, import_jsx_runtime6.jsxs)("footer", { children: [
        /* @__PURE__ */ (0, import_jsx_runtime6.jsx)(import_dsh_client_ui_primitives4.Button, { variant: "outline", onClick: onClose, children: t("cancel") }),
        /* @__PURE__ */ (0, import_jsx_runtime6.jsx)(import_dsh_client_ui_primitives4.Button, { variant: "primary", type: "submit", disabled: name.trim() === "", children: t("folders.create") })
      ] })
    ] })
  ] });
}

// useListing.ts
var import_react8 = require("react");
function useListing(source) {
  const [wanted, setWanted] = (0, import_react8.useState)({});
  const [shown, setShown] = (0, import_react8.useState)({});
  (0, import_react8.useEffect)(() => {
    const superseded = new AbortController();
    const { signal } = superseded;
    source.list(wanted.path, signal).then(
      (listing) => signal.aborted || setShown({ answers: wanted, listing }),
      (error) => signal.aborted || setShown(({ listing }) => ({ answers: wanted, listing, problem: problemOf(error) }))
    );
    return () => superseded.abort();
  }, [source, wanted]);
  const loading = shown.answers !== wanted;
  return { listing: shown.listing, loading, problem: loading ? void 0 : shown.problem, go: (path) => setWanted({ path }), retry: () => setWanted({ ...wanted }) };
}

// FolderBrowser.tsx
var import_jsx_runtime7 = require("react/jsx-runtime");
var ABSOLUTE = /^([/~]|[a-z]:[\\/]|\\\\)/i;
var ROWS_MOVED = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 };
function FolderBrowser({ source, recent = [], flow }) {
  const navigation = useListing(source);
  const { listing, loading, problem } = navigation;
  const [filter, setFilter] = (0, import_react9.useState)("");
  const [active, setActive] = (0, import_react9.useState)(-1);
  const [showHidden, setShowHidden] = (0, import_react9.useState)(false);
  const [creating, setCreating] = (0, import_react9.useState)(false);
  const opening = useAction();
  const id = (0, import_react9.useId)();
  const typedPath = pathIn(filter.trim(), listing);
  const folders = (0, import_react9.useMemo)(() => matching(listing?.entries ?? [], filter.trim(), showHidden), [listing, filter, showHidden]);
  const listed = listing !== void 0 && !problem && !typedPath && folders.length > 0;
  const settled = listing !== void 0 && !loading && !problem;
  const focusFilter = () => document.getElementById(`${id}-filter`)?.focus();
  const mounted = (0, import_react9.useRef)(true);
  (0, import_react9.useEffect)(() => {
    mounted.current = true;
    if (!document.activeElement?.matches("select, [role=tab]:focus-visible")) focusFilter();
    return () => void (mounted.current = false);
  }, []);
  const type = (text) => {
    setFilter(text);
    setActive(text.trim() ? 0 : -1);
    opening.clear();
  };
  const go = (path) => {
    type("");
    navigation.go(path);
    focusFilter();
  };
  const enterCreated = (path) => {
    (0, import_react_dom2.flushSync)(() => setCreating(false));
    go(path);
  };
  const open = (path) => opening.run(async () => {
    const folder = await source.workspace(path === listing?.path ? path : (await source.list(path)).path);
    if (mounted.current) flow.onPicked(folder);
  });
  const marked = typedPath ?? (settled ? folders[active]?.path : void 0);
  const target = marked ?? (settled && !filter.trim() ? listing.path : void 0);
  const busy = flow.busy || opening.busy;
  const keys = (event) => {
    const moved = ROWS_MOVED[event.key];
    const parent = listing?.crumbs.at(problem ? -1 : -2);
    if (event.nativeEvent.isComposing || busy) return;
    if (moved !== void 0) setActive(Math.max(0, Math.min(active + moved, folders.length - 1)));
    else if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && target) open(target);
    else if (event.key === "Enter" && marked) go(marked);
    else if (event.key === "Backspace" && filter === "" && !event.repeat && parent) go(parent.path);
    else return;
    event.preventDefault();
  };
  const content = () => {
    if (typedPath) return /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Placeholder, { icon: "folder", title: t("folders.go", { path: typedPath }) });
    if (problem) return /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Unlisted, { problem, onBack: listing && (() => go(listing.path)), onRetry: () => (navigation.retry(), focusFilter()) });
    if (listed) return /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(FolderList, { id, folders, active, onEnter: (folder) => go(folder.path) });
    if (!settled) return /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Placeholder, { icon: "spinner", title: t("loading") });
    if (filter.trim()) return /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Placeholder, { icon: "search", title: t("folders.noMatch", { filter }) });
    return /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Placeholder, { icon: "folder", title: t(listing.entries.length > 0 ? "folders.onlyHidden" : "folders.empty"), children: /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("p", { className: "dr-hint", children: t("folders.empty.hint") }) });
  };
  return /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)(import_jsx_runtime7.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("div", { className: "dr-body dr-browser", children: [
      recent.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("div", { className: "dr-chips", role: "group", "aria-label": t("flow.recent"), children: [
        /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("span", { className: "dr-hint", children: t("flow.recent") }),
        recent.map(({ name, path }) => /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(import_dsh_client_ui_primitives5.Button, { size: "sm", variant: "outline", title: path, icon: /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Icon, { name: "folder" }), onClick: () => go(path), children: /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("bdi", { className: "dr-clip", children: name }) }, path))
      ] }),
      /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("div", { className: "dr-pane", "aria-busy": loading, children: [
        /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("div", { className: "dr-row", children: [
          /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Crumbs, { listing, onGo: go }),
          loading && listed && /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Icon, { name: "spinner" }),
          /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(import_dsh_client_ui_primitives5.Input, { id: `${id}-filter`, className: "dr-input", icon: /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Icon, { name: "search" }), role: "combobox", "aria-label": t("folders.filter"), "aria-controls": id, "aria-expanded": listed, "aria-activedescendant": listed && active >= 0 ? `${id}-${active}` : void 0, placeholder: t("folders.filter"), autoComplete: "off", spellCheck: false, value: filter, onChange: (event) => type(event.target.value), onKeyDown: keys })
        ] }),
        content()
      ] }),
      listing?.truncated && /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("p", { className: "dr-hint", children: t("folders.truncated") }),
      /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(ProblemNotice, { problem: opening.problem })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("footer", { children: [
      /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(import_dsh_client_ui_primitives5.Button, { variant: "outline", icon: /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Icon, { name: "plus" }), disabled: !settled || busy, onClick: () => setCreating(true), children: t("folders.new") }),
      /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Checkbox, { checked: showHidden, onToggle: (checked) => (setShowHidden(checked), setActive(filter.trim() ? 0 : -1)), children: t("folders.hidden") }),
      /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("span", { className: "dr-spacer" }),
      /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(import_dsh_client_ui_primitives5.Button, { variant: "outline", disabled: flow.busy, onClick: flow.onCancel, children: t("cancel") }),
      /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(import_dsh_client_ui_primitives5.Button, { variant: "primary", icon: busy ? /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Icon, { name: "spinner" }) : void 0, disabled: !target || busy, onClick: () => target && open(target), children: t("folders.open") })
    ] }),
    creating && listing && /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(NewFolder, { parent: listing.path, create: (name) => source.create(listing.path, name).then(enterCreated), onClose: () => setCreating(false) })
  ] });
}
function pathIn(text, listing) {
  if (listing && /^~($|[\\/])/.test(text)) return listing.home + text.slice(1);
  if (ABSOLUTE.test(text)) return text;
  return listing && (text.includes("/") || text === "..") ? `${listing.path.replace(/\/$/, "")}/${text}` : void 0;
}
function matching(entries, filter, showHidden) {
  const wanted = filter.toLowerCase();
  const visible = showHidden || wanted.startsWith(".") ? entries : entries.filter(({ hidden }) => !hidden);
  const position = ({ name }) => name.toLowerCase().indexOf(wanted);
  return [...visible.filter((folder) => position(folder) === 0), ...visible.filter((folder) => position(folder) > 0)];
}
function Crumbs({ listing, onGo }) {
  const element = (0, import_react9.useRef)(null);
  (0, import_react9.useEffect)(() => void element.current?.scrollTo({ left: element.current.scrollWidth }), [listing]);
  return /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)(import_jsx_runtime7.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(import_dsh_client_ui_primitives5.Button, { className: "dr-icon-button", "aria-label": t("folders.home"), title: t("folders.home"), disabled: !listing, onClick: () => listing && onGo(listing.home), children: /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Icon, { name: "home" }) }),
    /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("nav", { ref: element, className: "dr-crumbs", "aria-label": t("folders.path"), children: listing?.crumbs.map(({ name, path }, at) => /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("span", { children: [
      at > 0 && /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Icon, { name: "chevron" }),
      /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("button", { type: "button", "aria-current": path === listing.path ? "location" : void 0, onClick: () => onGo(path), children: /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("bdi", { children: name }) })
    ] }, path)) })
  ] });
}
function Unlisted({ problem, onBack, onRetry }) {
  const aboutFolder = problem.code.startsWith("FS_");
  return /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)(Placeholder, { icon: problem.code === "FS_PERMISSION_DENIED" ? "lock" : "alert", title: headline(problem), children: [
    /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Particulars, { problem }),
    /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("span", { className: "dr-actions", children: [
      onBack && aboutFolder && /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(import_dsh_client_ui_primitives5.Button, { size: "sm", variant: "outline", onClick: onBack, children: t("folders.back") }),
      !(onBack && aboutFolder) && /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(import_dsh_client_ui_primitives5.Button, { size: "sm", variant: "primary", onClick: onRetry, children: t("retry") })
    ] })
  ] });
}

// preferences.ts
function recall(name) {
  try {
    return localStorage.getItem(`dshremote.${name}`) ?? void 0;
  } catch {
    return void 0;
  }
}
function keep(name, value) {
  try {
    localStorage.setItem(`dshremote.${name}`, value);
  } catch {
  }
}

// LocalTab.tsx
var import_jsx_runtime8 = require("react/jsx-runtime");
var WSL_SHARE = /^[\\/]{2}(\?[\\/]UNC[\\/])?wsl(\.localhost|\$)[\\/]/i;
async function workspaceFor(path, distro) {
  return distro || WSL_SHARE.test(path) ? call("pick-local", { path, distro }) : path;
}
function LocalTab({ flow, asked }) {
  const [picker, setPicker] = (0, import_react10.useState)();
  (0, import_react10.useEffect)(() => {
    call("local-picker", {}).then((kind) => setPicker(kind ?? "browse"), () => setPicker("browse"));
  }, []);
  const [distro, setDistro] = (0, import_react10.useState)("");
  const runIn = (0, import_react10.useRef)(distro);
  const [source] = (0, import_react10.useState)({
    list: (path, signal) => localFolders().listDirectory(path, signal),
    create: (path, name) => localFolders().createDirectory(path, name),
    workspace: (path) => workspaceFor(path, runIn.current)
  });
  if (picker === void 0) return /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(Placeholder, { icon: "spinner", title: t("loading") });
  return /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)(import_jsx_runtime8.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(RunIn, { value: distro, onChoose: (chosen) => setDistro(runIn.current = chosen) }),
    picker === "native" ? /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(NativeChooser, { source, flow, asked }) : /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(FolderBrowser, { source, flow })
  ] });
}
var showing;
function NativeChooser({ source, flow, asked }) {
  const [waiting, setWaiting] = (0, import_react10.useState)(false);
  const [problem, setProblem] = (0, import_react10.useState)();
  const owner = (0, import_react10.useRef)();
  (0, import_react10.useEffect)(() => {
    owner.current = flow;
    return () => owner.current = void 0;
  });
  const choose = () => {
    if (waiting) return;
    keep("tab", "local");
    setWaiting(true);
    setProblem(void 0);
    showing ??= localFolders().pickDirectory().finally(() => showing = void 0);
    showing.then((path) => path === null || !owner.current ? null : source.workspace(path)).then(
      (path) => path === null ? setWaiting(false) : owner.current?.onPicked(path),
      (error) => (setWaiting(false), setProblem(problemOf(error)))
    );
  };
  (0, import_react10.useEffect)(() => void (asked && choose()), [asked]);
  return /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)(Placeholder, { icon: waiting ? "spinner" : "folder", title: t(waiting ? "flow.native.waiting" : "flow.native"), children: [
    /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(ProblemNotice, { problem }),
    !waiting && /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(import_dsh_client_ui_primitives6.Button, { variant: "primary", autoFocus: !document.activeElement?.matches("[role=tab]:focus-visible"), onClick: choose, children: t("flow.native.open") })
  ] });
}

// RemoteTab.tsx
var import_dsh_client_ui_primitives11 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react17 = require("react");

// MachineDialog.tsx
var import_react16 = require("react");

// ColorChoice.tsx
var import_react11 = require("react");
var import_jsx_runtime9 = require("react/jsx-runtime");
var PALETTE = [
  ["blue", "#2f81f7"],
  ["orange", "#d1711f"],
  ["green", "#2da44e"],
  ["purple", "#a371f7"],
  ["pink", "#db61a2"],
  ["teal", "#1b9aaa"],
  ["gold", "#bf8700"],
  ["red", "#e5534b"]
];
function unusedColor(used) {
  return PALETTE.find(([, color]) => !used.includes(color))?.[1] ?? "";
}
function ColorChoice({ value, onChoose }) {
  const group = (0, import_react11.useId)();
  const custom = value !== "" && !PALETTE.some(([, color]) => color === value);
  return /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("fieldset", { className: "dr-field", children: [
    /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("legend", { children: t("form.color") }),
    /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("div", { className: "dr-swatches", children: [
      PALETTE.map(([name, color]) => /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("input", { type: "radio", name: group, "aria-label": t(`color.${name}`), style: tinted(color), checked: color === value, onChange: () => onChoose(color) }, name)),
      /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("input", { type: "color", "aria-label": t("form.color.custom"), "data-chosen": custom, style: tinted(value), value: /^#.{6}$/.test(value) ? value : "#808080", onChange: (event) => onChoose(event.target.value) })
    ] })
  ] });
}

// ConnectionTest.tsx
var import_dsh_client_ui_primitives7 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react12 = require("react");
var import_jsx_runtime10 = require("react/jsx-runtime");
function useTest() {
  const [state, setState] = (0, import_react12.useState)({ phase: "idle" });
  const running = (0, import_react12.useRef)();
  (0, import_react12.useEffect)(() => () => running.current?.abort(), []);
  const { tests } = useLive();
  const seen = (0, import_react12.useRef)([]);
  if (state.phase === "running") seen.current = tests[state.run] ?? seen.current;
  const replace = (next) => {
    running.current?.abort();
    setState(next);
  };
  return {
    phase: state.phase,
    steps: "steps" in state ? state.steps : seen.current,
    problem: state.phase === "idle" ? state.problem : void 0,
    start(form, password) {
      const run = crypto.getRandomValues(new Uint32Array(2)).join("-");
      seen.current = [];
      replace({ phase: "running", run });
      const { signal } = running.current = new AbortController();
      call("test", { run, form, password }, signal).then(
        (steps) => signal.aborted || setState({ phase: "ended", steps }),
        (error) => signal.aborted || setState({ phase: "idle", problem: problemOf(error) })
      );
    },
    cancel: () => replace({ phase: "cancelled", steps: seen.current }),
    clear: () => replace({ phase: "idle" })
  };
}
function TestButton({ test, size, onStart }) {
  const running = test.phase === "running";
  return /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(import_dsh_client_ui_primitives7.Button, { variant: "outline", size, onClick: running ? test.cancel : onStart, children: t(running ? "test.cancel" : "test.start") });
}
var MARKS = {
  ok: { icon: "check", label: "test.ok" },
  warning: { icon: "alert", label: "test.warning" },
  failed: { icon: "close", label: "test.step.failed" }
};
function TestReport({ test: { phase, steps } }) {
  const end = (0, import_react12.useRef)(null);
  (0, import_react12.useEffect)(() => void end.current?.scrollIntoView({ block: "nearest" }), [phase, steps.length]);
  if (phase === "idle") return null;
  return /* @__PURE__ */ (0, import_jsx_runtime10.jsxs)("section", { className: "dr-test", "aria-label": t("test.title"), children: [
    /* @__PURE__ */ (0, import_jsx_runtime10.jsx)("ol", { children: steps.map((step, at) => /* @__PURE__ */ (0, import_jsx_runtime10.jsxs)("li", { className: `dr-step-${step.status}`, children: [
      /* @__PURE__ */ (0, import_jsx_runtime10.jsx)("span", { role: "img", "aria-label": t(MARKS[step.status].label), children: /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Icon, { name: MARKS[step.status].icon }) }),
      /* @__PURE__ */ (0, import_jsx_runtime10.jsx)("span", { children: stageName(step) }),
      /* @__PURE__ */ (0, import_jsx_runtime10.jsxs)("span", { className: "dr-step-detail", children: [
        step.stage === "round trip" && step.status === "ok" ? "" : spoken(step.detail),
        step.status === "warning" && /* @__PURE__ */ (0, import_jsx_runtime10.jsx)("span", { children: advice(step.stage, step.fix) })
      ] }),
      /* @__PURE__ */ (0, import_jsx_runtime10.jsx)("span", { className: "dr-step-time", children: step.ms !== void 0 && `${step.ms < 10 ? step.ms.toFixed(1) : Math.round(step.ms)} ms` })
    ] }, at)) }),
    /* @__PURE__ */ (0, import_jsx_runtime10.jsx)("div", { ref: end, role: "status", className: "dr-verdict", children: /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Verdict, { phase, steps }) })
  ] });
}
function Verdict({ phase, steps }) {
  if (phase === "cancelled") return /* @__PURE__ */ (0, import_jsx_runtime10.jsx)("p", { children: t("test.cancelled") });
  const failed = steps.find((step) => step.status === "failed");
  const [icon, tone, text] = phase === "running" ? ["spinner", "running", t("test.running")] : failed ? ["close", "failed", t("test.failed", { stage: stageName(failed) })] : ["check", "ok", t(steps.some((step) => step.status === "warning") ? "test.limited" : "test.passed")];
  return /* @__PURE__ */ (0, import_jsx_runtime10.jsxs)(import_jsx_runtime10.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime10.jsxs)("p", { className: `dr-step-${tone}`, children: [
      /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Icon, { name: icon }),
      text
    ] }),
    failed && /* @__PURE__ */ (0, import_jsx_runtime10.jsx)("span", { children: advice(failed.stage, failed.fix) })
  ] });
}

// DistroDialog.tsx
var import_react13 = require("react");

// MachineFooter.tsx
var import_dsh_client_ui_primitives8 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_jsx_runtime11 = require("react/jsx-runtime");
function MachineFooter({ test, onTest, onCancel }) {
  return /* @__PURE__ */ (0, import_jsx_runtime11.jsxs)("footer", { children: [
    /* @__PURE__ */ (0, import_jsx_runtime11.jsx)(TestButton, { test, onStart: onTest }),
    /* @__PURE__ */ (0, import_jsx_runtime11.jsx)("span", { className: "dr-spacer" }),
    /* @__PURE__ */ (0, import_jsx_runtime11.jsx)(import_dsh_client_ui_primitives8.Button, { variant: "outline", onClick: onCancel, children: t("cancel") }),
    /* @__PURE__ */ (0, import_jsx_runtime11.jsx)(import_dsh_client_ui_primitives8.Button, { variant: "primary", type: "submit", children: t("form.save") })
  ] });
}

// DistroDialog.tsx
var import_jsx_runtime12 = require("react/jsx-runtime");
function DistroDialog({ initial, onSaved, onClose }) {
  const [form, setForm] = (0, import_react13.useState)(initial);
  const action = useAction();
  const test = useTest();
  const problem = action.problem ?? test.problem;
  const faultyField = ["user", "name"].find((field) => problem?.code.split(".")[0] === field);
  const change = (fields) => {
    setForm({ ...form, ...fields });
    action.clear();
    test.clear();
  };
  const text = (field) => ({
    label: t(`form.${field}`),
    value: form[field] ?? "",
    error: problem && field === faultyField ? headline(problem) : void 0,
    onText: (value) => change({ [field]: value })
  });
  const save = (event) => {
    event.preventDefault();
    action.run(async () => {
      const id = await call("save", form);
      onSaved?.(id);
      onClose();
    });
  };
  return /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Dialog, { title: t("machine.edit.title", { name: initial.name }), size: "medium", onClose, children: /* @__PURE__ */ (0, import_jsx_runtime12.jsxs)("form", { onSubmit: save, children: [
    /* @__PURE__ */ (0, import_jsx_runtime12.jsxs)("div", { className: "dr-body", children: [
      /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("p", { className: "dr-hint", children: t("wsl.form.hint", { name: form.distro ?? "" }) }),
      /* @__PURE__ */ (0, import_jsx_runtime12.jsxs)("div", { className: "dr-columns", children: [
        /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Field, { ...text("user"), placeholder: t("wsl.user.placeholder"), "data-autofocus": true }),
        /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Field, { ...text("name"), placeholder: form.distro })
      ] }),
      /* @__PURE__ */ (0, import_jsx_runtime12.jsxs)("div", { className: "dr-columns", children: [
        /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Field, { ...text("automountRoot"), placeholder: t("wsl.automountRoot.placeholder") }),
        /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(ColorChoice, { value: form.color, onChoose: (color) => change({ color }) })
      ] }),
      !faultyField && /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(ProblemNotice, { problem }),
      /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(TestReport, { test })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(MachineFooter, { test, onTest: () => (action.clear(), test.start(form, "")), onCancel: onClose })
  ] }) });
}

// JumpHosts.tsx
var import_dsh_client_ui_primitives9 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react14 = require("react");
var import_jsx_runtime13 = require("react/jsx-runtime");
function JumpHosts(props) {
  const { hops, onChange } = props;
  const suggestions = (0, import_react14.useId)();
  return /* @__PURE__ */ (0, import_jsx_runtime13.jsxs)("fieldset", { className: "dr-field", children: [
    /* @__PURE__ */ (0, import_jsx_runtime13.jsx)("legend", { hidden: hops.length === 0, children: t("form.jump") }),
    hops.map((hop, at) => /* @__PURE__ */ (0, import_jsx_runtime13.jsxs)("div", { className: "dr-row", children: [
      /* @__PURE__ */ (0, import_jsx_runtime13.jsx)(import_dsh_client_ui_primitives9.Input, { className: "dr-input", list: suggestions, autoFocus: hop === "", spellCheck: false, "aria-label": t("form.jump.number", { number: at + 1 }), placeholder: t("form.jump.placeholder"), value: hop, onChange: (event) => onChange(hops.with(at, event.target.value)) }),
      /* @__PURE__ */ (0, import_jsx_runtime13.jsx)(import_dsh_client_ui_primitives9.Button, { size: "sm", variant: "outline", onClick: () => props.onEditLogin(at), children: t("form.jump.login") }),
      /* @__PURE__ */ (0, import_jsx_runtime13.jsx)(import_dsh_client_ui_primitives9.Button, { className: "dr-icon-button", "aria-label": t("form.jump.remove", { number: at + 1 }), onClick: () => onChange(hops.toSpliced(at, 1)), children: /* @__PURE__ */ (0, import_jsx_runtime13.jsx)(Icon, { name: "close" }) })
    ] }, at)),
    /* @__PURE__ */ (0, import_jsx_runtime13.jsx)("datalist", { id: suggestions, children: props.saved.map(({ id, name }) => /* @__PURE__ */ (0, import_jsx_runtime13.jsx)("option", { value: name }, id)) }),
    props.error && /* @__PURE__ */ (0, import_jsx_runtime13.jsx)("p", { className: "dr-error", role: "alert", children: props.error }),
    /* @__PURE__ */ (0, import_jsx_runtime13.jsx)(import_dsh_client_ui_primitives9.Button, { size: "sm", className: "dr-inline-button", icon: /* @__PURE__ */ (0, import_jsx_runtime13.jsx)(Icon, { name: "plus" }), onClick: () => onChange([...hops, ""]), children: t("form.jump.add") })
  ] });
}

// Offers.tsx
var import_dsh_client_ui_primitives10 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react15 = require("react");
var import_jsx_runtime14 = require("react/jsx-runtime");
var FIRST_ALIASES = 6;
function Offers({ onAdded }) {
  const [{ aliases, importable }, setOffers] = (0, import_react15.useState)({ aliases: [], importable: [] });
  const [limit, setLimit] = (0, import_react15.useState)(FIRST_ALIASES);
  const action = useAction();
  const saved = useLive().machines.map(({ status, destination }) => status === "removed" ? "" : destination).join();
  (0, import_react15.useEffect)(() => {
    const stale = new AbortController();
    call("offers", {}, stale.signal).then(setOffers, () => {
    });
    return () => stale.abort();
  }, [saved]);
  const add = async (host2) => {
    const id = await call("save", { ...emptyForm, host: host2 });
    connect(id);
    onAdded?.(id);
  };
  const importAll = async () => {
    const failed = await call("import", {});
    if (failed.length > 0) throw new Error(failed.map(({ name, detail }) => `${name}: ${detail}`).join("; "));
    onAdded?.("");
  };
  return /* @__PURE__ */ (0, import_jsx_runtime14.jsxs)(import_jsx_runtime14.Fragment, { children: [
    aliases.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime14.jsxs)("div", { className: "dr-chips", role: "group", "aria-label": t("offers.aliases"), children: [
      /* @__PURE__ */ (0, import_jsx_runtime14.jsx)("span", { className: "dr-hint", children: t("offers.aliases") }),
      aliases.slice(0, limit).map((alias) => /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(import_dsh_client_ui_primitives10.Button, { size: "sm", variant: "outline", icon: /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(Icon, { name: "plus" }), "aria-label": t("offers.add", { name: alias }), onClick: () => action.run(() => add(alias)), children: alias }, alias)),
      aliases.length > limit && /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(import_dsh_client_ui_primitives10.Button, { size: "sm", onClick: () => setLimit(Infinity), children: t("offers.more", { count: aliases.length - limit }) })
    ] }),
    importable.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime14.jsxs)("div", { className: "dr-chips", role: "group", "aria-label": t("offers.importable"), children: [
      /* @__PURE__ */ (0, import_jsx_runtime14.jsx)("span", { className: "dr-hint", children: t("offers.importable") }),
      /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(import_dsh_client_ui_primitives10.Button, { size: "sm", variant: "outline", onClick: () => action.run(importAll), children: /* @__PURE__ */ (0, import_jsx_runtime14.jsx)("span", { className: "dr-clip", children: t("offers.import", { names: importable.join(", ") }) }) })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(ProblemNotice, { problem: action.problem })
  ] });
}

// MachineDialog.tsx
var import_jsx_runtime15 = require("react/jsx-runtime");
var FIELDS = ["host", "port", "user", "name", "keyFile", "jump"];
var SSH_LINE = /^\s*(\$ )?(\S*[\\/])?ssh(\.exe)?\s+\S/;
var route = ({ host: host2, port, user, login, keyFile, jump }) => JSON.stringify([host2, port, user, login, keyFile, jump]);
function MachineDialog(props) {
  return props.initial.distro ? /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(DistroDialog, { ...props }) : /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(SshDialog, { ...props });
}
function SshDialog({ initial, onSaved, onClose }) {
  const { machines } = useLive();
  const saved = machines.filter(({ status }) => status !== "removed").map((machine) => machine.form);
  const [form, setForm] = (0, import_react16.useState)(() => ({ ...initial, color: initial.color || unusedColor(saved.map(({ color }) => color)) }));
  const [typedPassword, setPassword] = (0, import_react16.useState)("");
  const [leftOut, setLeftOut] = (0, import_react16.useState)([]);
  const [editedHop, setEditedHop] = (0, import_react16.useState)();
  const [newHop, setNewHop] = (0, import_react16.useState)();
  const action = useAction();
  const test = useTest();
  const loginGroup = (0, import_react16.useId)();
  const body = (0, import_react16.useRef)(null);
  const password = form.login === "password" ? typedPassword : "";
  const problem = action.problem ?? test.problem;
  const faultyField = FIELDS.find((field) => problem?.code.split(".")[0] === field);
  const errorOf = (field) => problem && field === faultyField ? headline(problem) : void 0;
  (0, import_react16.useEffect)(() => void body.current?.querySelector("[aria-invalid=true]")?.focus(), [problem]);
  const change = (fields) => {
    setForm((old) => ({ ...old, ...fields }));
    action.clear();
    if (test.problem || route({ ...form, ...fields }) !== route(form)) test.clear();
  };
  const text = (field) => ({
    label: t(`form.${field}`),
    value: form[field],
    error: errorOf(field),
    onText: (value) => change({ [field]: value })
  });
  const fillFrom = async (line) => {
    const parsed = await call("parse", { text: line });
    const { host: host2, port, user, jump, keyFile } = parsed.form;
    const filled = { ...form, host: host2, port, user, jump, ...keyFile && { login: "key", keyFile } };
    change(filled);
    setLeftOut(parsed.leftOut);
    return filled;
  };
  const paste = (event) => {
    const line = event.clipboardData.getData("text");
    if (!SSH_LINE.test(line) || event.target.type === "password") return;
    event.preventDefault();
    action.run(() => fillFrom(line));
  };
  const unlessLine = (work) => SSH_LINE.test(form.host) ? action.run(() => fillFrom(form.host)) : work();
  const finish = (id) => {
    onSaved?.(id);
    onClose();
  };
  const save = (event) => {
    event.preventDefault();
    unlessLine(
      () => action.run(async () => {
        const id = await call("save", form);
        if (password || !form.id || route(form) !== route(initial)) connect(id, password);
        finish(id);
      })
    );
  };
  const newHopName = saved.find(({ id }) => id === newHop?.id)?.name;
  if (newHop && newHopName) {
    setNewHop(void 0);
    setForm({ ...form, jump: form.jump.with(newHop.at, newHopName) });
  }
  const hopForm = (hop = "") => saved.find(({ name }) => name.toLowerCase() === hop.toLowerCase()) ?? { ...emptyForm, host: hop };
  return /* @__PURE__ */ (0, import_jsx_runtime15.jsxs)(Dialog, { title: initial.id ? t("machine.edit.title", { name: initial.name }) : t("machine.add"), size: "medium", onClose, children: [
    /* @__PURE__ */ (0, import_jsx_runtime15.jsxs)("form", { onSubmit: save, onPaste: paste, children: [
      /* @__PURE__ */ (0, import_jsx_runtime15.jsxs)("div", { ref: body, className: "dr-body", children: [
        !initial.id && /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(Offers, { onAdded: finish }),
        /* @__PURE__ */ (0, import_jsx_runtime15.jsxs)("div", { className: "dr-columns dr-columns-address", children: [
          /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(Field, { ...text("host"), placeholder: t("form.host.placeholder"), "data-autofocus": true }),
          /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(Field, { ...text("port"), placeholder: "22", inputMode: "numeric" })
        ] }),
        leftOut.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(Notice, { tone: "warning", title: t("form.leftOut", { settings: leftOut.join(", ") }) }),
        /* @__PURE__ */ (0, import_jsx_runtime15.jsxs)("div", { className: "dr-columns", children: [
          /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(Field, { ...text("user"), placeholder: t("form.user.placeholder") }),
          /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(Field, { ...text("name"), placeholder: t("form.name.placeholder") })
        ] }),
        /* @__PURE__ */ (0, import_jsx_runtime15.jsxs)("div", { className: "dr-columns", children: [
          /* @__PURE__ */ (0, import_jsx_runtime15.jsxs)("fieldset", { className: "dr-field", children: [
            /* @__PURE__ */ (0, import_jsx_runtime15.jsx)("legend", { children: t("form.login") }),
            /* @__PURE__ */ (0, import_jsx_runtime15.jsx)("div", { className: "dr-segments", children: ["agent", "key", "password"].map((login) => /* @__PURE__ */ (0, import_jsx_runtime15.jsxs)("label", { children: [
              /* @__PURE__ */ (0, import_jsx_runtime15.jsx)("input", { type: "radio", name: loginGroup, checked: form.login === login, onChange: () => change({ login }) }),
              t(`form.login.${login}`)
            ] }, login)) })
          ] }),
          /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(ColorChoice, { value: form.color, onChoose: (color) => change({ color }) })
        ] }),
        form.login === "agent" && /* @__PURE__ */ (0, import_jsx_runtime15.jsx)("p", { className: "dr-hint", children: t("form.agent.hint") }),
        form.login === "key" && /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(Field, { ...text("keyFile"), placeholder: "~/.ssh/id_ed25519" }),
        form.login === "password" && /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(Field, { label: t("ask.password.label"), type: "password", autoComplete: "new-password", placeholder: t(initial.id ? "form.password.unchanged" : "form.password.placeholder"), value: typedPassword, onText: (typed) => (setPassword(typed), test.clear()) }),
        (form.login === "password" || initial.remember) && /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(Remember, { checked: form.remember, onToggle: (remember) => change({ remember }) }),
        /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(JumpHosts, { hops: form.jump, saved: saved.filter(({ id, distro }) => id !== form.id && !distro), error: errorOf("jump"), onChange: (jump) => change({ jump }), onEditLogin: setEditedHop }),
        !faultyField && /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(ProblemNotice, { problem }),
        /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(TestReport, { test })
      ] }),
      /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(MachineFooter, { test, onTest: () => unlessLine(() => (action.clear(), test.start(form, password))), onCancel: onClose })
    ] }),
    editedHop !== void 0 && /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(MachineDialog, { initial: hopForm(form.jump[editedHop]), onSaved: (id) => setNewHop({ at: editedHop, id }), onClose: () => setEditedHop(void 0) })
  ] });
}

// RemoteTab.tsx
var import_jsx_runtime16 = require("react/jsx-runtime");
var RECENT = 4;
var byName = new Intl.Collator(void 0, { numeric: true }).compare;
function RemoteTab({ flow }) {
  const { loaded, problem, machines: all } = useLive();
  const machines = all.filter(({ status }) => status !== "removed");
  const [chosen, setChosen] = (0, import_react17.useState)();
  const [editing, setEditing] = (0, import_react17.useState)();
  const [saves, setSaves] = (0, import_react17.useState)(0);
  const withId = (id) => machines.find(({ form }) => form.id === id);
  const machine = chosen ? withId(chosen) : withId(recall("machine")) ?? machines[0];
  const source = (0, import_react17.useMemo)(() => machine && sourceOf(machine.form.id), [machine?.form.id]);
  const choose = (id) => {
    keep("machine", id);
    setChosen(id);
  };
  if (problem) {
    return /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Placeholder, { icon: "alert", title: headline(problem), children: /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Particulars, { problem }) });
  }
  return /* @__PURE__ */ (0, import_jsx_runtime16.jsxs)(import_jsx_runtime16.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Distros, { chosen: machine?.form.distro, onChoose: choose }),
    machine && source ? /* @__PURE__ */ (0, import_jsx_runtime16.jsxs)(import_jsx_runtime16.Fragment, { children: [
      /* @__PURE__ */ (0, import_jsx_runtime16.jsxs)("div", { className: "dr-row dr-machine-bar", children: [
        /* @__PURE__ */ (0, import_jsx_runtime16.jsxs)("span", { className: "dr-select", style: tinted(machine.form.color), children: [
          /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Icon, { name: "server" }),
          /* @__PURE__ */ (0, import_jsx_runtime16.jsx)("select", { "aria-label": t("flow.machine"), value: machine.form.id, onChange: (event) => choose(event.target.value), children: machines.map(({ form, destination }) => /* @__PURE__ */ (0, import_jsx_runtime16.jsx)("option", { value: form.id, children: form.name === destination ? form.name : `${form.name} · ${destination}` }, form.id)) }),
          /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Icon, { name: "chevron" })
        ] }),
        /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Status, { machine }),
        /* @__PURE__ */ (0, import_jsx_runtime16.jsx)("span", { className: "dr-spacer" }),
        /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(import_dsh_client_ui_primitives11.Button, { size: "sm", onClick: () => setEditing(machine.form), children: t("machine.edit") }),
        /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(import_dsh_client_ui_primitives11.Button, { size: "sm", variant: "outline", icon: /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Icon, { name: "plus" }), onClick: () => setEditing(emptyForm), children: t("machine.add") })
      ] }),
      /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(FolderBrowser, { source, recent: recentOf(machine), flow }, `${machine.form.id} ${saves}`)
    ] }) : loaded && !chosen ? /* @__PURE__ */ (0, import_jsx_runtime16.jsxs)(Placeholder, { icon: "server", title: t("machines.none"), children: [
      /* @__PURE__ */ (0, import_jsx_runtime16.jsx)("p", { className: "dr-hint", children: t("machines.none.hint") }),
      /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(import_dsh_client_ui_primitives11.Button, { variant: "primary", icon: /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Icon, { name: "plus" }), onClick: () => setEditing(emptyForm), children: t("machine.add") }),
      /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Offers, { onAdded: choose })
    ] }) : /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Placeholder, { icon: "spinner", title: t("loading") }),
    editing && /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(MachineDialog, { initial: editing, onSaved: (id) => (choose(id), setSaves(saves + 1)), onClose: () => setEditing(void 0) })
  ] });
}
function sourceOf(machine) {
  return {
    async list(wanted = "~", signal) {
      const connected = live.getSnapshot().machines.some(({ form, status }) => form.id === machine && status === "connected");
      if (!connected) await call("connect", { machine }, signal);
      const { path, home, folders } = await call("folders", { machine, path: wanted }, signal);
      const names = path.split("/").filter(Boolean);
      return {
        path,
        home,
        crumbs: [{ name: "/", path: "/" }, ...names.map((name, at) => ({ name, path: `/${names.slice(0, at + 1).join("/")}` }))],
        entries: folders.toSorted(byName).map((name) => ({ name, path: `${path === "/" ? "" : path}/${name}`, hidden: name.startsWith(".") }))
      };
    },
    create: (path, name) => call("make-folder", { machine, path, name }),
    workspace: (path) => call("pick", { machine, path })
  };
}
function recentOf({ workspaces }) {
  const used = new Map(hostWorkspaces()?.getSnapshot().items.map(({ path, updatedAt }) => [path, updatedAt]));
  return workspaces.toSorted((a, b) => (used.get(b.anchor) ?? "").localeCompare(used.get(a.anchor) ?? "")).slice(0, RECENT).map(({ path }) => ({ name: path.split("/").at(-1) || "/", path }));
}

// DirectoryFlow.tsx
var import_jsx_runtime17 = require("react/jsx-runtime");
function DirectoryFlow(flow) {
  return flow.open ? /* @__PURE__ */ (0, import_jsx_runtime17.jsx)(FlowDialog, { flow }) : null;
}
function FlowDialog({ flow }) {
  const [tab, setTab] = (0, import_react18.useState)(recall("tab") === "remote" ? "remote" : "local");
  const [wantsLocal, setWantsLocal] = (0, import_react18.useState)(recall("tab") === "local");
  const id = (0, import_react18.useId)();
  const choose = (next) => {
    keep("tab", next);
    setTab(next);
  };
  const arrows = (event) => {
    if (event.key !== "ArrowLeft" && event.key !== "ArrowRight") return;
    const other = tab === "local" ? "remote" : "local";
    choose(other);
    setWantsLocal(false);
    document.getElementById(id + other)?.focus();
  };
  const tabs = /* @__PURE__ */ (0, import_jsx_runtime17.jsx)("div", { className: "dr-segments", role: "tablist", onKeyDown: arrows, children: ["local", "remote"].map((name) => /* @__PURE__ */ (0, import_jsx_runtime17.jsx)("button", { id: id + name, type: "button", role: "tab", "aria-selected": name === tab, "aria-controls": id, tabIndex: name === tab ? 0 : -1, "data-autofocus": name === tab || void 0, onClick: () => (choose(name), setWantsLocal(true)), children: t(`flow.${name}`) }, name)) });
  return /* @__PURE__ */ (0, import_jsx_runtime17.jsx)(Dialog, { title: t("flow.title"), size: "large", beside: tabs, onClose: () => flow.busy || flow.onCancel(), children: /* @__PURE__ */ (0, import_jsx_runtime17.jsx)("div", { id, role: "tabpanel", "aria-labelledby": id + tab, children: tab === "local" ? /* @__PURE__ */ (0, import_jsx_runtime17.jsx)(LocalTab, { flow, asked: wantsLocal }) : /* @__PURE__ */ (0, import_jsx_runtime17.jsx)(RemoteTab, { flow }) }) });
}

// Questions.tsx
var import_dsh_client_ui_primitives12 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react19 = require("react");
var import_jsx_runtime18 = require("react/jsx-runtime");
var TYPING_PAUSE_MS = 3e3;
function Questions() {
  const [question] = useLive().questions;
  const typingUntil = (0, import_react19.useRef)(0);
  (0, import_react19.useEffect)(() => {
    const note = ({ target, key }) => {
      const composing = target instanceof HTMLElement && (target.matches("textarea") || target.isContentEditable);
      typingUntil.current = composing && key !== "Enter" ? Date.now() + TYPING_PAUSE_MS : 0;
    };
    document.addEventListener("keydown", note, true);
    return () => document.removeEventListener("keydown", note, true);
  }, []);
  return question ? /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(QuestionDialog, { question, interrupts: Date.now() < typingUntil.current }, question.id) : null;
}
function QuestionDialog({ question, interrupts }) {
  const { id, kind, machine, hop, account } = question;
  const action = useAction();
  const answer = (given) => action.run(() => call("answer", { id, ...given }));
  const Body = question.hostKey ? KeyQuestion : kind === "reconnect" ? ReconnectQuestion : SecretQuestion;
  return /* @__PURE__ */ (0, import_jsx_runtime18.jsxs)(Dialog, { title: t(`ask.${kind}`, { name: hop ?? machine }), size: question.hostKey ? "medium" : "small", interrupts, onClose: () => answer({ cancel: true }), children: [
    /* @__PURE__ */ (0, import_jsx_runtime18.jsxs)("div", { className: "dr-subtitle", children: [
      /* @__PURE__ */ (0, import_jsx_runtime18.jsx)("p", { className: "dr-hint", children: hop ? `${account} · ${t("ask.hop", { name: machine })}` : account }),
      /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(ProblemNotice, { problem: action.problem })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(Body, { question, answer })
  ] });
}
function SecretQuestion({ question, answer }) {
  const [text, setText] = (0, import_react19.useState)("");
  const [remember, setRemember] = (0, import_react19.useState)(false);
  const always = useLive().machines.some(({ form }) => form.name === (question.hop ?? question.machine) && form.remember);
  const submit = (event) => {
    event.preventDefault();
    answer({ text, remember });
  };
  const { kind } = question;
  const serversLabel = kind === "challenge" && question.text.replace(/[:\s]+$/, "");
  const label = serversLabel || t(kind === "password" || kind === "passphrase" ? `ask.${kind}.label` : "ask.challenge.label");
  return /* @__PURE__ */ (0, import_jsx_runtime18.jsxs)("form", { onSubmit: submit, children: [
    /* @__PURE__ */ (0, import_jsx_runtime18.jsxs)("div", { className: "dr-body", children: [
      question.instruction && /* @__PURE__ */ (0, import_jsx_runtime18.jsx)("blockquote", { children: question.instruction }),
      kind === "passphrase" && /* @__PURE__ */ (0, import_jsx_runtime18.jsx)("p", { className: "dr-hint", children: spoken(question.text.replace(/[:\s]+$/, "")) }),
      /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(Field, { label, type: question.echo ? "text" : "password", autoComplete: kind === "challenge" ? "one-time-code" : "off", error: question.again ? t("ask.again") : void 0, value: text, onText: setText, "data-autofocus": true }),
      question.mayRemember && /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(Remember, { checked: remember || always, disabled: always, onToggle: setRemember })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime18.jsxs)("footer", { children: [
      /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(import_dsh_client_ui_primitives12.Button, { variant: "outline", onClick: () => answer({ cancel: true }), children: t("cancel") }),
      /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(import_dsh_client_ui_primitives12.Button, { variant: "primary", type: "submit", children: t("continue") })
    ] })
  ] });
}
function ReconnectQuestion({ answer }) {
  return /* @__PURE__ */ (0, import_jsx_runtime18.jsxs)(import_jsx_runtime18.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime18.jsx)("p", { className: "dr-body", children: t("ask.reconnect.text") }),
    /* @__PURE__ */ (0, import_jsx_runtime18.jsxs)("footer", { children: [
      /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(import_dsh_client_ui_primitives12.Button, { variant: "outline", onClick: () => answer({ yes: false }), children: t("cancel") }),
      /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(import_dsh_client_ui_primitives12.Button, { variant: "primary", "data-autofocus": true, onClick: () => answer({ yes: true }), children: t("machine.reconnect") })
    ] })
  ] });
}
function KeyQuestion({ question: { kind, hostKey }, answer }) {
  const [checked, setChecked] = (0, import_react19.useState)(false);
  return /* @__PURE__ */ (0, import_jsx_runtime18.jsxs)(import_jsx_runtime18.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime18.jsxs)("div", { className: "dr-body", children: [
      kind === "changed-host-key" ? /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(Notice, { tone: "error", title: t("ask.changed-host-key.text") }) : /* @__PURE__ */ (0, import_jsx_runtime18.jsx)("p", { children: t("ask.unknown-host-key.text") }),
      hostKey?.known?.map((key, at) => /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(Fingerprint, { label: t("ask.key.known"), hostKey: key }, at)),
      hostKey && /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(Fingerprint, { label: t("ask.key.offered"), hostKey: hostKey.offered }),
      /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(Checkbox, { checked, onToggle: setChecked, children: t("ask.key.checked") })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime18.jsxs)("footer", { children: [
      /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(import_dsh_client_ui_primitives12.Button, { variant: "outline", className: "dr-danger", disabled: !checked, onClick: () => answer({ yes: true }), children: t("ask.key.trust") }),
      /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(import_dsh_client_ui_primitives12.Button, { variant: "primary", "data-autofocus": true, onClick: () => answer({ yes: false }), children: t("ask.key.refuse") })
    ] })
  ] });
}
function Fingerprint({ label, hostKey }) {
  return /* @__PURE__ */ (0, import_jsx_runtime18.jsxs)("div", { className: "dr-field", children: [
    /* @__PURE__ */ (0, import_jsx_runtime18.jsx)("p", { className: "dr-hint", title: hostKey.source, children: hostKey.type ? `${label} · ${hostKey.type}` : label }),
    /* @__PURE__ */ (0, import_jsx_runtime18.jsx)("code", { children: hostKey.fingerprint })
  ] });
}

// hoverCard.ts
function correctHoverCard(card, machines) {
  const places = machines.flatMap(({ form, workspaces }) => workspaces.map(({ anchor: anchor2, path: path2 }) => ({ anchor: anchor2, place: `${form.name}:${path2}` })));
  const label = card.ariaLabel ?? "";
  const found = places.find(({ anchor: anchor2, place: place2 }) => label.endsWith(`: ${anchor2}`) || label.endsWith(`: ${place2}`));
  if (!found) return;
  const { anchor, place } = found;
  if (label.endsWith(anchor)) {
    card.ariaLabel = label.slice(0, -anchor.length) + place;
    const copy = () => void setTimeout(() => getSelection()?.isCollapsed && navigator.clipboard?.writeText(place).catch(() => {
    }));
    card.addEventListener("click", copy);
    card.addEventListener("keydown", ({ key }) => (key === "Enter" || key === " ") && copy());
  }
  const path = card.querySelector(":scope > div > div:nth-child(2)")?.firstChild;
  if (path instanceof Text) path.data = place;
}

// rows.ts
function markRows() {
  let frame = 0;
  const schedule = () => {
    frame ||= requestAnimationFrame(() => {
      frame = 0;
      markAll(live.getSnapshot().machines);
    });
  };
  const observer = new MutationObserver(schedule);
  observer.observe(document.body, { childList: true, subtree: true });
  const subscriptions = [live, host.locale, hostWorkspaces()].map((source) => source?.subscribe(schedule));
  schedule();
  return () => {
    observer.disconnect();
    for (const unsubscribe of subscriptions) unsubscribe?.();
    cancelAnimationFrame(frame);
    markAll([]);
  };
}
function markAll(machines) {
  const workspaces = new Map(hostWorkspaces()?.getSnapshot().items.map(({ workspaceId, path }) => [workspaceId, path]));
  const sessions = hostSessions()?.getSnapshot().byId;
  for (const list of document.querySelectorAll("[role=tree], [role=menu]")) {
    const grouped = list.querySelector("[role=treeitem][aria-expanded]") !== null;
    for (const row of list.querySelectorAll("[role=treeitem], [role=menuitem]")) {
      const key = keyOf(row, list);
      mark(row, findWorkspace(machines, workspaces.get(key) ?? (grouped ? void 0 : sessions?.[key]?.cwd))?.machine);
    }
  }
  for (const card of document.querySelectorAll("body > [role=button][aria-label]")) correctHoverCard(card, machines);
}
function keyOf(row, list) {
  if (row.dataset.rowKey) return row.dataset.rowKey.replace(/^\w+:/, "");
  let fiber = Object.entries(row).find(([name]) => name.startsWith("__reactFiber$"))?.[1];
  while (fiber?.key === null && fiber.stateNode !== list) fiber = fiber.return;
  return fiber?.key ?? "";
}
function mark(row, machine) {
  const troubled = machine?.status === "offline" || machine?.status === "removed";
  const label = machine && (troubled ? `${t(`status.${machine.status}`)} · ${machine.form.name}` : machine.form.name);
  if (label === void 0) delete row.dataset.dshremote;
  else if (row.dataset.dshremote !== label) row.dataset.dshremote = label;
  row.toggleAttribute("data-dshremote-trouble", troubled);
  if (machine) row.style.setProperty("--dr-color", machine.form.color || "gray");
}

// Session.tsx
var import_dsh_client_ui_primitives14 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react20 = require("react");

// openers.ts
function divertWorkspaces(workspaces, translate) {
  const { openPath } = Object.getPrototypeOf(workspaces);
  workspaces.openPath = async (path) => openPath.call(workspaces, await translate(path));
  return () => void Reflect.deleteProperty(workspaces, "openPath");
}
var REMOTE_CALL = "openWorkspacePath";
function divertRemoteCall(calls, translate) {
  const original = Object.getOwnPropertyDescriptor(calls, REMOTE_CALL);
  if (!original?.get || !original.configurable) return void 0;
  Object.defineProperty(calls, REMOTE_CALL, {
    get() {
      const open = original.get?.call(this);
      return (request, ...rest) => translate(request.path).then(
        (path) => open({ ...request, path }, ...rest),
        ({ message }) => ({ ok: false, error: { code: "gateway/bad-request", message, details: {} } })
      );
    }
  });
  return () => void Object.defineProperty(calls, REMOTE_CALL, original);
}

// openPath.ts
function openPathsOf(anchor) {
  const translate = (path) => call("openable", { anchor, path }).catch((error) => {
    throw new Error(headline(problemOf(error)));
  });
  const workspaces = ["uiWorkspace", "workspaces"].map((name) => host.get(name)).find((service) => service?.openPath);
  if (workspaces) return divertWorkspaces(workspaces, translate);
  const calls = host.get("remote.session");
  return calls && divertRemoteCall(calls, translate);
}

// Trouble.tsx
var import_dsh_client_ui_primitives13 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_jsx_runtime19 = require("react/jsx-runtime");
function Trouble({ machine, stranded, children }) {
  const { id, name } = machine.form;
  const restore = useAction();
  if (machine.status === "removed") {
    const recorded = machine.destination !== "";
    const fix = /* @__PURE__ */ (0, import_jsx_runtime19.jsx)(import_dsh_client_ui_primitives13.Button, { size: "sm", variant: "primary", onClick: () => restore.run(() => call("restore", { machine: id }).then(connect)), children: t("machine.restore") });
    return /* @__PURE__ */ (0, import_jsx_runtime19.jsxs)(Notice, { tone: "warning", title: stranded, actions: recorded && fix, children: [
      !recorded && /* @__PURE__ */ (0, import_jsx_runtime19.jsx)("p", { className: "dr-hint", children: t("machine.unrecorded") }),
      restore.problem && /* @__PURE__ */ (0, import_jsx_runtime19.jsx)(Cause, { problem: restore.problem })
    ] });
  }
  if (machine.status !== "offline") return null;
  const fixes = /* @__PURE__ */ (0, import_jsx_runtime19.jsxs)(import_jsx_runtime19.Fragment, { children: [
    children,
    /* @__PURE__ */ (0, import_jsx_runtime19.jsx)(import_dsh_client_ui_primitives13.Button, { size: "sm", variant: "primary", onClick: () => connect(id), children: t("machine.reconnect") })
  ] });
  return /* @__PURE__ */ (0, import_jsx_runtime19.jsx)(Notice, { tone: "error", title: t("machine.offline", { name }), actions: fixes, children: machine.reason && /* @__PURE__ */ (0, import_jsx_runtime19.jsx)(Cause, { problem: machine.reason }) });
}

// Session.tsx
var import_jsx_runtime20 = require("react/jsx-runtime");
function usePlace({ sessionId, useSessions }) {
  return findWorkspace(useLive().machines, useSessions(({ byId }) => byId[sessionId]?.cwd));
}
function SessionBadge(props) {
  const place = usePlace(props);
  const anchor = place?.workspace.anchor;
  (0, import_react20.useEffect)(() => anchor === void 0 ? void 0 : openPathsOf(anchor), [anchor]);
  if (!place) return null;
  return /* @__PURE__ */ (0, import_jsx_runtime20.jsx)("span", { className: "dr dr-row", title: `${place.machine.destination}:${place.workspace.path}`, children: /* @__PURE__ */ (0, import_jsx_runtime20.jsx)(Badge, { form: place.machine.form }) });
}
function SessionStrip(props) {
  const place = usePlace(props);
  const [editing, setEditing] = (0, import_react20.useState)(false);
  if (!place) return null;
  const { machine, workspace } = place;
  return /* @__PURE__ */ (0, import_jsx_runtime20.jsxs)("section", { className: "dr dr-strip", "aria-label": t("flow.machine"), children: [
    /* @__PURE__ */ (0, import_jsx_runtime20.jsx)(Trouble, { machine, stranded: t("machine.stranded", { name: machine.form.name }), children: /* @__PURE__ */ (0, import_jsx_runtime20.jsx)(import_dsh_client_ui_primitives14.Button, { size: "sm", variant: "outline", onClick: () => setEditing(true), children: t("machine.edit") }) }),
    /* @__PURE__ */ (0, import_jsx_runtime20.jsxs)("div", { className: "dr-row", children: [
      /* @__PURE__ */ (0, import_jsx_runtime20.jsx)(Badge, { form: machine.form }),
      /* @__PURE__ */ (0, import_jsx_runtime20.jsx)("bdi", { className: "dr-hint dr-clip dr-spacer", children: workspace.path }),
      /* @__PURE__ */ (0, import_jsx_runtime20.jsx)(Status, { machine })
    ] }),
    editing && /* @__PURE__ */ (0, import_jsx_runtime20.jsx)(MachineDialog, { initial: machine.form, onClose: () => setEditing(false) })
  ] });
}

// Settings.tsx
var import_dsh_client_ui_primitives16 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react22 = require("react");

// MachineCard.tsx
var import_dsh_client_ui_primitives15 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react21 = require("react");
var import_jsx_runtime21 = require("react/jsx-runtime");
function MachineCard({ machine, onRemoved }) {
  const { form, status } = machine;
  const [dialog, setDialog] = (0, import_react21.useState)();
  const test = useTest();
  const close = () => setDialog(void 0);
  return /* @__PURE__ */ (0, import_jsx_runtime21.jsxs)("article", { className: "dr-card", "aria-label": form.name, children: [
    /* @__PURE__ */ (0, import_jsx_runtime21.jsxs)("div", { className: "dr-row", children: [
      /* @__PURE__ */ (0, import_jsx_runtime21.jsx)("span", { className: "dr-tile", style: tinted(form.color), children: /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(Icon, { name: "server" }) }),
      /* @__PURE__ */ (0, import_jsx_runtime21.jsxs)("div", { className: "dr-spacer", children: [
        /* @__PURE__ */ (0, import_jsx_runtime21.jsx)("h3", { className: "dr-clip", children: form.name }),
        /* @__PURE__ */ (0, import_jsx_runtime21.jsxs)("p", { className: "dr-hint", children: [
          machine.destination === form.name ? `ssh ${form.name}` : machine.destination,
          " ",
          form.jump.length > 0 && t("machine.through", { hops: form.jump.join(", ") })
        ] })
      ] }),
      /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(Status, { machine })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(Trouble, { machine, stranded: t("machine.stranded.all") }),
    /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(Workspaces, { machine }),
    status !== "removed" && /* @__PURE__ */ (0, import_jsx_runtime21.jsxs)(import_jsx_runtime21.Fragment, { children: [
      /* @__PURE__ */ (0, import_jsx_runtime21.jsxs)("div", { className: "dr-row", children: [
        /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(TestButton, { test, size: "sm", onStart: () => test.start(form, "") }),
        status === "idle" && /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(import_dsh_client_ui_primitives15.Button, { size: "sm", variant: "outline", onClick: () => connect(form.id), children: t("machine.connect") }),
        /* @__PURE__ */ (0, import_jsx_runtime21.jsx)("span", { className: "dr-spacer" }),
        /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(import_dsh_client_ui_primitives15.Button, { size: "sm", onClick: () => (test.clear(), setDialog("edit")), children: t("machine.edit") }),
        /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(import_dsh_client_ui_primitives15.Button, { size: "sm", className: "dr-danger", onClick: () => (test.clear(), setDialog("remove")), children: t("machine.remove") })
      ] }),
      /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(ProblemNotice, { problem: test.problem }),
      /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(TestReport, { test })
    ] }),
    dialog === "edit" && /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(MachineDialog, { initial: form, onClose: close }),
    dialog === "remove" && /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(RemoveDialog, { machine, onClose: close, onRemoved: () => (close(), setTimeout(onRemoved)) })
  ] });
}
function Workspaces({ machine: { workspaces } }) {
  if (workspaces.length === 0) return null;
  return /* @__PURE__ */ (0, import_jsx_runtime21.jsx)("ul", { className: "dr-workspaces", "aria-label": t("machine.workspaces"), children: workspaces.map(({ anchor, path }) => /* @__PURE__ */ (0, import_jsx_runtime21.jsxs)("li", { children: [
    /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(Icon, { name: "folder" }),
    /* @__PURE__ */ (0, import_jsx_runtime21.jsx)("bdi", { children: path })
  ] }, anchor)) });
}
function RemoveDialog({ machine, onClose, onRemoved }) {
  const action = useAction();
  return /* @__PURE__ */ (0, import_jsx_runtime21.jsxs)(Dialog, { title: t("remove.title", { name: machine.form.name }), size: "small", onClose, children: [
    /* @__PURE__ */ (0, import_jsx_runtime21.jsxs)("div", { className: "dr-body", children: [
      /* @__PURE__ */ (0, import_jsx_runtime21.jsx)("p", { children: t(machine.workspaces.length > 0 ? "remove.strands" : "remove.strands.none") }),
      /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(Workspaces, { machine }),
      /* @__PURE__ */ (0, import_jsx_runtime21.jsx)("p", { className: "dr-hint", children: t("remove.effect") }),
      /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(ProblemNotice, { problem: action.problem })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime21.jsxs)("footer", { children: [
      /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(import_dsh_client_ui_primitives15.Button, { variant: "outline", "data-autofocus": true, onClick: onClose, children: t("cancel") }),
      /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(import_dsh_client_ui_primitives15.Button, { variant: "outline", className: "dr-danger", onClick: () => action.run(() => call("remove", { machine: machine.form.id }).then(onRemoved)), children: t("machine.remove") })
    ] })
  ] });
}

// Settings.tsx
var import_jsx_runtime22 = require("react/jsx-runtime");
function matters({ status, workspaces }) {
  const listed = hostWorkspaces()?.getSnapshot().items;
  return status !== "removed" || !listed || listed.some(({ path }) => workspaces.some(({ anchor }) => anchor === path));
}
function Settings() {
  const { loaded, problem, machines: all } = useLive();
  const machines = all.filter(matters);
  const [adding, setAdding] = (0, import_react22.useState)(false);
  const title = (0, import_react22.useRef)(null);
  return /* @__PURE__ */ (0, import_jsx_runtime22.jsxs)("section", { className: "dr dr-settings", children: [
    /* @__PURE__ */ (0, import_jsx_runtime22.jsx)("h2", { ref: title, tabIndex: -1, children: t("machines.title") }),
    /* @__PURE__ */ (0, import_jsx_runtime22.jsxs)("div", { className: "dr-row", children: [
      /* @__PURE__ */ (0, import_jsx_runtime22.jsx)("p", { className: "dr-intro dr-spacer", children: t("machines.intro") }),
      /* @__PURE__ */ (0, import_jsx_runtime22.jsx)(import_dsh_client_ui_primitives16.Button, { size: "sm", variant: "primary", icon: /* @__PURE__ */ (0, import_jsx_runtime22.jsx)(Icon, { name: "plus" }), disabled: problem !== void 0, onClick: () => setAdding(true), children: t("machine.add") })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime22.jsx)(ProblemNotice, { problem }),
    /* @__PURE__ */ (0, import_jsx_runtime22.jsx)(Distros, {}),
    !loaded && /* @__PURE__ */ (0, import_jsx_runtime22.jsx)(Placeholder, { icon: "spinner", title: t("loading") }),
    loaded && !problem && machines.length === 0 && /* @__PURE__ */ (0, import_jsx_runtime22.jsx)("div", { className: "dr-card", children: /* @__PURE__ */ (0, import_jsx_runtime22.jsx)(Placeholder, { icon: "server", title: t("machines.none"), children: /* @__PURE__ */ (0, import_jsx_runtime22.jsx)("p", { className: "dr-hint", children: t("machines.none.hint") }) }) }),
    machines.map((machine) => /* @__PURE__ */ (0, import_jsx_runtime22.jsx)(MachineCard, { machine, onRemoved: () => title.current?.focus() }, machine.form.id)),
    /* @__PURE__ */ (0, import_jsx_runtime22.jsx)(Offers, {}),
    adding && /* @__PURE__ */ (0, import_jsx_runtime22.jsx)(MachineDialog, { initial: emptyForm, onClose: () => setAdding(false) })
  ] });
}

// styles.css
var styles_default = "/* Every colour but a machine's own is one of DSH's theme variables. */\n\n.dr { color: var(--dsw-alias-label-primary); font-size: 14px; line-height: 22px; }\n.dr, .dr * { box-sizing: border-box; }\n:where(.dr) :where(h2, h3, p, ul, ol, fieldset, legend, blockquote) { margin: 0; padding: 0; border: 0; min-width: 0; list-style: none; overflow-wrap: anywhere; }\n.dr h2 { font-size: 16px; line-height: 24px; font-weight: 500; outline: none; }\n.dr h3 { font-size: 14px; font-weight: 500; }\n.dr :is(button, input, select) { font-family: inherit; }\n.dr button { flex: none; max-width: 100%; white-space: nowrap; }\n.dr code { font: 13px/20px var(--ds-font-family-code); overflow-wrap: anywhere; user-select: all; }\n.dr blockquote { flex: none; max-height: 160px; overflow: auto; padding-left: 12px; border-left: 2px solid var(--dsw-alias-border-l3); color: var(--dsw-alias-label-secondary); white-space: pre-wrap; }\n.dr :is(button, [type=checkbox], .dr-swatches input):focus-visible,\n.dr :is(.dr-segments label, .dr-select):has(:focus-visible) { outline: 2px solid var(--dsw-alias-state-business-primary); outline-offset: 1px; }\n\n/* Small parts */\n.dr-row { display: flex; align-items: center; gap: 8px; min-width: 0; }\n.dr-spacer { flex: 1; min-width: 0; }\n.dr-clip { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }\n.dr-hint { color: var(--dsw-alias-label-secondary); font-size: 12px; line-height: 18px; }\n.dr-error { color: var(--dsw-alias-state-error-primary); font-size: 12px; line-height: 18px; }\n.dr .dr-danger { color: var(--dsw-alias-state-error-primary); }\n.dr-actions { display: flex; flex: none; gap: 8px; }\n.dr-chips { display: flex; flex-wrap: wrap; align-items: center; gap: 6px; max-width: 100%; }\n.dr-chips > .dr-hint { margin-right: 2px; }\n.dr-chips bdi { max-width: 120px; }\n.dr .dr-icon-button { width: 28px; height: 28px; padding: 0; border-radius: 8px; color: var(--dsw-alias-label-secondary); }\n.dr .dr-inline-button { align-self: flex-start; margin-left: -8px; color: var(--dsw-alias-label-secondary); }\n.dr-icon { flex: none; width: 16px; height: 16px; fill: none; stroke: currentColor; stroke-width: 1.3; stroke-linecap: round; stroke-linejoin: round; }\n.dr-icon-spinner { animation: dr-spin 0.9s linear infinite; }\n@keyframes dr-spin { to { rotate: 1turn; } }\n@media (prefers-reduced-motion: reduce) { .dr-icon-spinner { animation: none; } }\n\n.dr-notice { display: flex; flex: none; gap: 8px; padding: 8px 12px; border-radius: 12px; background: color-mix(in srgb, var(--dr-tone) 10%, var(--dsw-alias-bg-layer-2)); font-size: 13px; line-height: 20px; text-align: start; }\n.dr-notice-error { --dr-tone: var(--dsw-alias-state-error-primary); }\n.dr-notice-warning { --dr-tone: var(--dsw-alias-state-warn-primary); }\n.dr-notice > .dr-icon { margin-top: 6px; color: var(--dr-tone); }\n.dr-notice > div { flex: 1; min-width: 0; padding: 4px 0; }\n.dr-notice > .dr-actions { align-self: flex-start; }\n.dr-placeholder { display: flex; flex: 1; flex-direction: column; align-items: center; justify-content: safe center; gap: 4px; min-height: 0; overflow: auto; padding: 24px 40px; text-align: center; }\n.dr-placeholder > .dr-icon { width: 28px; height: 28px; margin-bottom: 6px; stroke-width: 0.9; color: var(--dsw-alias-label-tertiary); }\n.dr-placeholder > :is(button, .dr-actions, .dr-chips) { margin-top: 12px; justify-content: center; }\n\n/* A machine's colour tints. It never carries text, so any colour stays legible. */\n.dr-badge, .dr-tile, [data-dshremote]::after { background: color-mix(in srgb, var(--dr-color) 18%, transparent); }\n:is(.dr-badge, .dr-tile, .dr-select) > .dr-icon-server { color: var(--dr-color); }\n.dr-badge { display: inline-flex; flex: none; align-items: center; gap: 4px; max-width: 220px; padding: 1px 8px 1px 6px; border-radius: 6px; font-size: 12px; line-height: 20px; font-weight: 500; vertical-align: middle; }\n.dr-badge bdi { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }\n.dr-badge .dr-icon { width: 14px; height: 14px; }\n.dr-tile { display: grid; flex: none; place-items: center; width: 36px; height: 36px; margin-right: 2px; border-radius: 10px; }\n.dr-tile .dr-icon { width: 20px; height: 20px; }\n[data-dshremote]::after { content: attr(data-dshremote); flex: none; box-sizing: border-box; max-width: 55%; overflow: hidden; padding: 0 6px; border-left: 3px solid var(--dr-color); border-radius: 4px; color: var(--dsw-alias-label-primary); font-size: 11px; line-height: 18px; text-overflow: ellipsis; white-space: nowrap; }\n[data-dshremote-trouble]::after { background: none; outline: 1px dashed var(--dsw-alias-border-l4); outline-offset: -1px; color: var(--dsw-alias-state-error-primary); }\n[aria-expanded][data-dshremote] > :first-child { color: var(--dr-color); }\n[aria-expanded][data-dshremote] > :last-child { order: 1; }\n/* In a session's row the mark stands before the time and the menu, and in a search result beside the workspace. */\ndiv[aria-selected][data-dshremote]::after { max-width: 40%; }\ndiv[aria-selected][data-dshremote] > :is(:has(button), :has(+ * button)) { order: 1; margin-left: 6px; }\nbutton[role=treeitem][data-dshremote] { position: relative; }\nbutton[role=treeitem][data-dshremote] > :last-child { padding-right: 35%; }\nbutton[role=treeitem][data-dshremote]::after { position: absolute; right: 8px; bottom: 6px; max-width: 33%; }\n\n.dr-status { display: inline-flex; flex: none; align-items: center; gap: 6px; color: var(--dsw-alias-label-secondary); font-size: 12px; font-variant-numeric: tabular-nums; }\n.dr-status .dr-icon { width: 12px; height: 12px; }\n.dr-status:not(.dr-status-connecting)::before { content: ''; width: 7px; height: 7px; border-radius: 50%; background: var(--dr-dot, var(--dsw-alias-label-caption)); }\n.dr-status-connected { --dr-dot: var(--dsw-alias-state-success-primary); }\n.dr-status-offline { --dr-dot: var(--dsw-alias-state-error-primary); }\n.dr-status-removed { --dr-dot: var(--dsw-alias-state-warn-primary); }\n\n/* Dialogs */\n.dr-dialog { max-width: calc(100vw - 32px); max-height: calc(100dvh - 32px); margin: auto; padding: 0; overflow: hidden; border: 1px solid var(--dsw-alias-border-inverted); border-radius: 24px; background: var(--dsw-alias-bg-layer-2); box-shadow: var(--dsw-shadow-lv3); outline: none; }\n.dr-dialog[open], .dr-dialog > form, .dr-dialog > [role=tabpanel] { display: flex; flex-direction: column; min-height: 0; }\n.dr-dialog > [role=tabpanel] { flex: 1; }\n.dr-dialog::backdrop { background: var(--dsw-alias-bg-mask-1, rgb(0 0 0 / 30%)); backdrop-filter: var(--dsw-mask-blur); }\n.dr-dialog-small { width: 420px; }\n.dr-dialog-medium { width: 580px; }\n.dr-dialog-large { width: 680px; height: 580px; }\n.dr-dialog > header { display: flex; align-items: center; gap: 12px; padding: 20px 16px 8px 24px; }\n.dr-dialog > header h2 { flex: 1; }\n.dr-dialog footer { display: flex; flex-wrap: wrap; align-items: center; justify-content: flex-end; gap: 8px; padding: 12px 24px 24px; }\n.dr-dialog footer > button { min-width: 72px; }\n.dr-dialog footer .dr-checkbox { margin-left: 8px; }\n.dr-subtitle { margin-top: -8px; padding: 0 24px 4px; }\n.dr-body { display: flex; flex-direction: column; gap: 12px; min-height: 0; overflow-y: auto; padding: 8px 24px; }\n\n/* Forms */\n.dr-columns { display: grid; grid-template-columns: 1fr 1fr; gap: 12px; }\n.dr-columns-address { grid-template-columns: 1fr 112px; }\n@media (max-width: 560px) { .dr-columns { grid-template-columns: 1fr; } }\n.dr-field { display: flex; flex-direction: column; gap: 4px; min-width: 0; }\n.dr-field > :is(label, legend) { color: var(--dsw-alias-label-secondary); font-size: 12px; line-height: 18px; font-weight: 500; overflow-wrap: anywhere; }\n.dr-field > legend { margin-bottom: 4px; }\n.dr-row > .dr-input { flex: 1; min-width: 0; }\n.dr-input input { width: 100%; }\n.dr .dr-input input::placeholder { color: var(--dsw-alias-label-caption); }\n.dr .dr-input:has([aria-invalid=true]) { border-color: var(--dsw-alias-state-error-primary); }\n.dr-checkbox { display: flex; align-items: flex-start; gap: 8px; font-size: 13px; line-height: 20px; cursor: pointer; }\n.dr-checkbox input { flex: none; width: 14px; height: 14px; margin: 3px 0 0; accent-color: var(--dsw-alias-brand-primary); }\n.dr-segments { display: flex; height: 32px; padding: 2px; border-radius: 10px; background: var(--dsw-alias-interactive-bg-hover); }\n.dr .dr-segments > * { position: relative; flex: 1 1 auto; padding: 0 12px; border: 0; border-radius: 8px; background: none; color: var(--dsw-alias-label-secondary); font-size: 13px; line-height: 28px; text-align: center; white-space: nowrap; cursor: pointer; }\n.dr .dr-segments > [role=tab] { min-width: 76px; }\n.dr .dr-segments > :is([aria-selected=true], :has(:checked)) { background: var(--dsw-alias-button-elevated-fill); box-shadow: 0 0 0 1px var(--dsw-alias-border-l2); color: var(--dsw-alias-label-primary); }\n.dr-segments input { position: absolute; inset: 0; width: 100%; height: 100%; margin: 0; opacity: 0; cursor: pointer; }\n.dr-swatches { display: flex; align-items: center; justify-content: space-between; height: 32px; padding: 0 3px; }\n.dr-swatches input { width: 18px; height: 18px; margin: 0; padding: 0; border: 0; border-radius: 50%; background: var(--dr-color); appearance: none; cursor: pointer; }\n.dr-swatches [data-chosen=false] { background: conic-gradient(#e5534b, #bf8700, #2da44e, #2f81f7, #a371f7, #e5534b); }\n.dr-swatches ::-webkit-color-swatch { opacity: 0; }\n.dr-swatches ::-moz-color-swatch { opacity: 0; }\n.dr-swatches :is(:checked, [data-chosen=true]) { box-shadow: 0 0 0 2px var(--dsw-alias-bg-layer-2), 0 0 0 4px var(--dr-color); }\n.dr .dr-swatches input:focus-visible { outline-offset: 5px; }\n\n/* Settings. DSH's list of sections is a hair too narrow for our name, which may use the padding. */\n[role=dialog] > nav button > svg + span { margin-right: -12px; }\n.dr-settings { display: flex; flex-direction: column; gap: 12px; max-width: 720px; }\n.dr-intro { margin-right: 16px; color: var(--dsw-alias-label-tertiary); }\n.dr-card { display: flex; flex-direction: column; gap: 10px; padding: 12px 14px; border: 1px solid var(--dsw-alias-border-l2); border-radius: 12px; }\n.dr-workspaces li { display: flex; gap: 8px; font-size: 13px; }\n.dr-workspaces .dr-icon { margin-top: 3px; color: var(--dsw-alias-label-tertiary); }\n\n/* The connection test */\n.dr-test { flex: none; padding: 10px 12px 0; border-radius: 12px; background: var(--dsw-alias-interactive-bg-hover); font-size: 12px; line-height: 18px; }\n.dr-test ol { display: grid; grid-template-columns: 14px fit-content(140px) 1fr auto; gap: 3px 10px; }\n.dr-test ol:not(:empty) { margin-bottom: 8px; padding-bottom: 8px; border-bottom: 1px solid var(--dsw-alias-border-l2); }\n.dr-test li { display: grid; grid-column: 1 / -1; grid-template-columns: subgrid; }\n.dr-test .dr-icon { display: block; width: 14px; height: 18px; stroke-width: 1.6; }\n.dr-step-detail, .dr-step-time { color: var(--dsw-alias-label-secondary); font-variant-numeric: tabular-nums; }\n.dr-step-detail > span { display: block; color: var(--dsw-alias-label-primary); }\n.dr-step-time { text-align: end; white-space: nowrap; }\n.dr-step-ok .dr-icon { color: var(--dsw-alias-state-success-primary); }\n.dr-step-warning .dr-icon { color: var(--dsw-alias-state-warn-primary); }\n.dr-step-failed :is(.dr-icon, .dr-step-detail) { color: var(--dsw-alias-state-error-primary); }\n.dr-verdict { padding-bottom: 10px; scroll-margin: 8px; }\n.dr-verdict p { display: flex; gap: 10px; font-size: 13px; font-weight: 500; }\n.dr-verdict > span { display: block; margin: 2px 0 0 24px; }\n\n/* The directory flow */\n.dr-distros .dr-status { margin-left: 4px; }\n.dr-distros [aria-current=true] { border-color: var(--dsw-alias-state-business-primary); }\n[role=tabpanel] > .dr-distros { padding: 8px 24px 0; }\n.dr-machine-bar { flex-wrap: wrap; padding: 8px 24px 4px; }\n.dr-select { position: relative; display: flex; align-items: center; max-width: 290px; margin-right: 4px; border-radius: 8px; }\n.dr-select select { width: 100%; height: 32px; padding: 0 28px 0 32px; border: 1px solid var(--dsw-alias-border-l2); border-radius: 8px; background: var(--dsw-alias-bg-layer-2); color: inherit; font-size: 13px; text-overflow: ellipsis; appearance: none; outline: none; cursor: pointer; }\n.dr-select .dr-icon { position: absolute; left: 9px; pointer-events: none; }\n.dr-select .dr-icon-chevron { right: 8px; left: auto; rotate: 90deg; color: var(--dsw-alias-label-tertiary); }\n.dr-browser { flex: 1; gap: 10px; padding-bottom: 4px; }\n.dr-pane { display: flex; flex: 1; flex-direction: column; min-height: 120px; overflow: hidden; border: 1px solid var(--dsw-alias-border-l2); border-radius: 12px; }\n.dr-pane > .dr-row { gap: 6px; padding: 6px; border-bottom: 1px solid var(--dsw-alias-border-l2); }\n.dr-pane .dr-input { flex: 0 1 210px; }\n.dr-pane .dr-input:has(input:not(:placeholder-shown)) { flex-basis: 320px; }\n.dr-crumbs { display: flex; flex: 1; min-width: 0; overflow-x: auto; scrollbar-width: none; color: var(--dsw-alias-label-tertiary); }\n.dr-crumbs > span { display: flex; flex: none; align-items: center; }\n.dr-crumbs .dr-icon { width: 12px; }\n.dr .dr-crumbs button { min-width: 24px; max-width: 200px; height: 28px; overflow: hidden; text-overflow: ellipsis; padding: 0 6px; border: 0; border-radius: 8px; background: none; color: var(--dsw-alias-label-secondary); font-size: 13px; outline-offset: -2px; cursor: pointer; }\n.dr .dr-crumbs [aria-current] { color: var(--dsw-alias-label-primary); font-weight: 500; }\n.dr-folders { flex: 1; min-height: 0; margin: 4px 0; overflow-y: auto; overflow-anchor: none; outline: none; }\n[aria-busy=true] > .dr-folders { opacity: 0.45; transition: opacity 0.15s 0.15s; }\n.dr-folders [role=option] { display: flex; align-items: center; gap: 10px; margin: 0 4px; padding: 0 8px; border-radius: 8px; cursor: pointer; user-select: none; }\n.dr-folders .dr-icon { color: var(--dsw-alias-label-tertiary); }\n.dr .dr-crumbs button:hover, .dr-folders [role=option]:hover { background: var(--dsw-alias-interactive-bg-hover); }\n.dr-folders [role=option][aria-selected=true] { background: var(--dsw-alias-interactive-bg-active); }\n\n@media (max-width: 560px) {\n  .dr-pane > .dr-row { flex-wrap: wrap; }\n  .dr .dr-pane > .dr-row > .dr-input { flex: 1 1 100%; }\n  [role=tabpanel] > footer > .dr-spacer { flex-basis: 100%; }\n}\n\n/* Above the composer */\n.dr-strip { display: flex; flex-direction: column; gap: 8px; width: calc(100% - 2 * var(--dsh-composer-side-clearance, 16px)); max-width: var(--dsh-composer-card-max-width, 780px); margin: 0 auto; }\n.dr-strip > .dr-row { padding: 0 14px 0 10px; }\n";

// index.tsx
var import_jsx_runtime23 = require("react/jsx-runtime");
var DIRECTORY_FLOWS = ["conversation.hero.workspace.directoryFlow", "sidebar.workspaces.directoryFlow", "workspace.picker.directoryFlow"];
function apply(root) {
  root.inject(
    ["slots", "locale", "connection"],
    (ctx) => void contained(() => {
      setHost(ctx);
      ctx.effect(registerText, "dshremote text");
      ctx.effect(addStyles, "dshremote styles");
      ctx.effect(startWatching, "dshremote view");
      ctx.inject(["workspaces"], (inner) => void contained(() => inner.effect(markRows, "dshremote rows")));
      fill("settings.section", Settings, { id: "dshremote", order: 60, label: () => t("machines.title") });
      fill("shell.overlay", Questions, { id: "dshremote" });
      fill("conversation.session.header.actions", SessionBadge, { id: "dshremote", order: -1 });
      fill("conversation.input.dock", SessionStrip, { id: "dshremote", order: 100 });
      for (const slot of DIRECTORY_FLOWS) fill(slot, DirectoryFlow, { priority: -1 });
    })
  );
}
function fill(name, Component, options) {
  const Localized = (props) => {
    useObservable(host.locale);
    return /* @__PURE__ */ (0, import_jsx_runtime23.jsx)(Component, { ...props });
  };
  host.slots.inject(name, () => contained(() => host.slots.register({ name, ...options }, Localized)) ?? (() => {
  }));
}
function contained(work) {
  try {
    return work();
  } catch (error) {
    console.error("dshremote could not start", error);
    return void 0;
  }
}
function addStyles() {
  const element = document.createElement("style");
  element.textContent = styles_default;
  document.head.append(element);
  return () => element.remove();
}
} catch (error) {
  console.error("dshremote could not load", error);
  return { apply() {} };
}
return module.exports;
} });
