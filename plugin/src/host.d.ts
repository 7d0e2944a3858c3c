// DSH's packages add their services and events to the Context by declaration merging.
export type { SandboxPolicyService } from '@deepseek-ai/dsh-sandbox-policy'
export type { SkillRegistry } from '@deepseek-ai/dsh-skill'
