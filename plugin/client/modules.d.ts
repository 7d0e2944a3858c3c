// DSH's page provides its primitives, but publishes no types for them.
declare module '@deepseek-ai/dsh-client-ui-primitives' {
  import type { ButtonHTMLAttributes, InputHTMLAttributes, ReactNode } from 'react'

  export function Button(props: { variant?: 'primary' | 'ghost' | 'outline'; size?: 'md' | 'sm'; icon?: ReactNode } & ButtonHTMLAttributes<HTMLButtonElement>): ReactNode
  export function Input(props: { icon?: ReactNode } & InputHTMLAttributes<HTMLInputElement>): ReactNode
}

declare module '*.css' {
  const text: string
  export default text
}
