import { msg } from '@/lib/model/message';
import { checkSource } from '@/lib/profiles/check';
import { profileError } from '@/lib/profiles/errors';
import type { Connect } from '@/lib/watch/backend';
import { ProfileConnection } from './connection';

export const connect: Connect = async (host) => {
  const { origin } = host.http;
  const { profile } = checkSource((await host.readProfile()) ?? '');
  if (profile?.origin !== origin) throw profileError(msg('profile_trouble_broken'));
  return new ProfileConnection(profile, host);
};

/** Each profile has its own. */
export const requestPaths = [];
