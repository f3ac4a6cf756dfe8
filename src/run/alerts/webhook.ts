import type { WebhookSettings } from '../../model/operation.ts';
import { dispatcherFor } from '../../sources/http/dispatcher.ts';
import type { Workspace } from '../../workspace/settings.ts';
import type { Message } from './message.ts';

const TEAMS_COLOURS = { critical: 'Attention', warning: 'Warning', recovery: 'Good', test: 'Default' };

/** Slack's `plain_text` and a card's `TextRun` take no markup, so a field's name cannot become a link or a mention. */
const SHAPES: Record<WebhookSettings['format'], (message: Message) => object> = {
  json: (message) => ({ ...message, text: [message.title, ...message.lines].join('\n') }),
  slack: ({ title, lines }) => ({
    text: title.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
    blocks: [title, ...lines].map((text, index) => ({
      type: index === 0 ? 'header' : 'section',
      text: { type: 'plain_text', text, emoji: false },
    })),
  }),
  teams: ({ level, title, lines }) => ({
    type: 'message',
    attachments: [
      {
        contentType: 'application/vnd.microsoft.card.adaptive',
        contentUrl: null,
        content: {
          $schema: 'http://adaptivecards.io/schemas/adaptive-card.json',
          type: 'AdaptiveCard',
          version: '1.2',
          body: [
            { text: title, weight: 'Bolder', color: TEAMS_COLOURS[level] },
            ...lines.map((text) => ({ text })),
          ].map((run) => ({ type: 'RichTextBlock', inlines: [{ type: 'TextRun', ...run }] })),
        },
      },
    ],
  }),
};

/** Posts a message or, with none, only fetches the URL. A redirect is a failure: it could lead the secret elsewhere. */
export async function callWebhook(
  { root, environment }: Workspace,
  { url, format = 'json', headers }: Partial<WebhookSettings> & { url: string },
  message: Message | undefined,
  timeoutMs: number,
): Promise<undefined> {
  const { origin, pathname, search } = new URL(url);
  const dispatcher = dispatcherFor({
    name: 'alerts',
    root,
    environment,
    redact: () => 'it is not a URL',
    settings: {},
  });
  try {
    const { statusCode, body } = await dispatcher.request({
      origin,
      path: pathname + search,
      method: message ? 'POST' : 'GET',
      headers: { 'user-agent': 'das', ...(message && { 'content-type': 'application/json' }), ...headers },
      body: message && JSON.stringify(SHAPES[format](message)),
      signal: AbortSignal.timeout(timeoutMs),
    });
    await body.dump();
    if (statusCode < 300) return;
    const isTransient = statusCode === 429 || statusCode >= 500;
    throw Object.assign(new Error(`the server answered HTTP ${statusCode}`), { isTransient });
  } finally {
    await dispatcher.destroy();
  }
}
