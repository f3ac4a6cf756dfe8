import type { LlmSettings } from '../../workspace/settings.ts';

export interface Turn {
  role: 'user' | 'assistant';
  content: string;
}

export interface Conversation {
  system: string;
  turns: Turn[];
}

interface Part {
  type?: string;
  text?: string;
  thought?: boolean;
}

/** The members that das reads, of all three kinds of answer. */
export interface Answer {
  choices?: { message?: { content?: unknown }; finish_reason?: string }[];
  content?: Part[];
  stop_reason?: string;
  candidates?: { content?: { parts?: Part[] }; finishReason?: string }[];
  promptFeedback?: { blockReason?: string };
}

interface Protocol {
  request(model: string, conversation: Conversation): { path: string; body: object };
  headers(key: string): Record<string, string>;
  /** `end` is the service's word for why the text ends. */
  read(answer: Answer): { text?: unknown; end?: string };
}

const MOST_TOKENS = 8192;

const joined = (parts: Part[] | undefined) =>
  Array.isArray(parts) ? parts.map((part) => (part?.thought ? '' : (part?.text ?? ''))).join('') : undefined;

/** No temperature and no limit on tokens: reasoning models refuse the one, and services differ in the other's name. */
const CHAT_COMPLETIONS: Protocol = {
  request: (model, { system, turns }) => ({
    path: 'chat/completions',
    body: { model, messages: [{ role: 'system', content: system }, ...turns] },
  }),
  headers: (key) => ({ authorization: `Bearer ${key}` }),
  read: ({ choices }) => ({ text: choices?.[0]?.message?.content, end: choices?.[0]?.finish_reason }),
};

const MESSAGES: Protocol = {
  request: (model, { system, turns }) => ({
    path: 'messages',
    body: { model, max_tokens: MOST_TOKENS, system, messages: turns },
  }),
  headers: (key) => ({ 'x-api-key': key, 'anthropic-version': '2023-06-01' }),
  read: ({ content, stop_reason: end }) => ({ text: joined(content), end }),
};

const GENERATE_CONTENT: Protocol = {
  request: (model, { system, turns }) => ({
    path: `models/${encodeURIComponent(model.replace(/^models\//, ''))}:generateContent`,
    body: {
      systemInstruction: { parts: [{ text: system }] },
      contents: turns.map(({ role, content }) => ({
        role: role === 'user' ? role : 'model',
        parts: [{ text: content }],
      })),
    },
  }),
  headers: (key) => ({ 'x-goog-api-key': key }),
  read: ({ candidates, promptFeedback }) => ({
    text: joined(candidates?.[0]?.content?.parts),
    end: candidates?.[0]?.finishReason ?? promptFeedback?.blockReason,
  }),
};

const ANTHROPIC = { protocol: MESSAGES, url: 'https://api.anthropic.com/v1', variable: 'ANTHROPIC_API_KEY' };

export const PROVIDERS: Record<LlmSettings['provider'], { protocol: Protocol; url?: string; variable?: string }> = {
  openai: { protocol: CHAT_COMPLETIONS, url: 'https://api.openai.com/v1', variable: 'OPENAI_API_KEY' },
  anthropic: ANTHROPIC,
  claude: ANTHROPIC,
  gemini: {
    protocol: GENERATE_CONTENT,
    url: 'https://generativelanguage.googleapis.com/v1beta',
    variable: 'GEMINI_API_KEY',
  },
  qwen: {
    protocol: CHAT_COMPLETIONS,
    url: 'https://dashscope-intl.aliyuncs.com/compatible-mode/v1',
    variable: 'DASHSCOPE_API_KEY',
  },
  compatible: { protocol: CHAT_COMPLETIONS },
};
