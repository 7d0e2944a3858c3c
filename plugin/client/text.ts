import { en } from './en.js'
import { host } from './host.js'
import { zh } from './zh.js'

const NAMESPACE = 'dshremote'

export type Key = keyof typeof en

export function registerText(): () => void {
  const disposers = [host.locale.register(NAMESPACE, 'en', en), host.locale.register(NAMESPACE, 'zh', zh)]
  return () => disposers.forEach((dispose) => dispose())
}

export function t(key: Key, values?: Record<string, string | number>): string {
  return host.locale.bind(NAMESPACE)(key, values)
}

/** For a key made of what the service sent, which we may have no words for. */
export function tryT(key: string, values?: Record<string, string | number>): string | undefined {
  return Object.hasOwn(en, key) ? t(key as Key, values) : undefined
}

/** The service's own words start in lower case, to be part of a sentence. */
export function sentence(text: string): string {
  return /^[a-z]+[ ,]/.test(text) && !/^(ssh|sh|rg|ripgrep) /.test(text) ? text.charAt(0).toUpperCase() + text.slice(1) : text
}

/** The service's advice is the more exact, but it speaks only English. */
export function advice(stage: string | undefined, fix: string | undefined): string | undefined {
  const general = tryT(`fix.${stage}`)
  return fix && (general === undefined || t('language') === 'en') ? `${sentence(fix)}.` : general
}
