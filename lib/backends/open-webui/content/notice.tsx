import type { SessionProps } from '@/lib/model/views';
import { t } from '@/lib/platform/i18n';
import { temporaryId } from '../page-facts';
import { FreePage } from './free-page';

export const Notice = (props: SessionProps) =>
  props.session.id === temporaryId ? <p>{t('webui_temporary')}</p> : <FreePage {...props} />;
