import nodemailer from 'nodemailer';
import type { EmailSettings } from '../../model/operation.ts';
import type { Message } from './message.ts';

/** Gives the recipients that the server refused, where it took others. */
export async function sendEmail(
  settings: EmailSettings,
  { title, lines }: Message,
  timeoutMs: number,
): Promise<string[]> {
  const { host, username, password, from, to } = settings;
  const port = Number(settings.port ?? (settings.tls === 'implicit' ? 465 : 587));
  // A password goes over plain text only where the user has said so.
  const tls = settings.tls ?? (port === 465 ? 'implicit' : username ? 'starttls' : undefined);
  const transport = nodemailer.createTransport({
    host,
    port,
    secure: tls === 'implicit',
    requireTLS: tls === 'starttls',
    ignoreTLS: tls === 'none',
    auth: username ? { user: username, pass: password } : undefined,
    dnsTimeout: timeoutMs,
    connectionTimeout: timeoutMs,
    greetingTimeout: timeoutMs,
    socketTimeout: timeoutMs,
  });
  try {
    const headers = { 'Auto-Submitted': 'auto-generated' };
    const { rejected } = await transport.sendMail({
      from,
      to,
      subject: title,
      text: `${lines.join('\n\n')}\n`,
      headers,
    });
    return rejected.map(String);
  } finally {
    transport.close();
  }
}
