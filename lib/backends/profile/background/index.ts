import { msg } from '@/lib/model/message';
import { checkSource } from '@/lib/profiles/check';
import { profileError } from '@/lib/profiles/errors';
import { storedProfiles } from '@/lib/storage/profiles';
import type { Connect } from '@/lib/watch/backend';
import { ProfileConnection } from './connection';

export const connect: Connect = async (host) => {
  const { origin } = host.http;
  const { profile } = checkSource((await storedProfiles.getValue())[origin] ?? '');
  if (profile?.origin !== origin) throw profileError(msg('profile_trouble_broken'));
  return new ProfileConnection(profile, host);
};
