import { Button, NativeSelect, TextInput } from '@mantine/core'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Endpoint } from '../../api.ts'
import { Collapsible } from '../../ui/card.tsx'
import { CodeInput } from '../../ui/code-input.tsx'
import { FieldError } from '../../ui/field-error.tsx'
import { RowEditor } from '../../ui/row-editor.tsx'
import type { Fields } from '../../ui/use-fields.ts'
import type { FormValues } from './values.ts'

/** Prevents the browser from autofilling the user's own password. */
export const SECRET_INPUT_PROPS = { type: 'password', autoComplete: 'new-password' }

function SavedCredential({
  text,
  error,
  onReplace,
}: {
  text: string
  error: string | undefined
  onReplace(): void
}): ReactNode {
  const { t } = useTranslation()
  return (
    <>
      <p className="wrap-anywhere">{text}</p>
      <FieldError text={error} />
      <div>
        <Button variant="default" size="xs" onClick={onReplace}>
          {t('form.replace')}
        </Button>
      </div>
    </>
  )
}

export function CredentialFields({
  fields,
  savedEndpoint,
}: {
  fields: Fields<FormValues>
  savedEndpoint: Endpoint | undefined
}): ReactNode {
  const { t } = useTranslation()
  const { values, updateValues, getTextProps, getError } = fields
  const methods = [
    ...(savedEndpoint?.oauth2 || savedEndpoint?.basic_auth ? (['saved'] as const) : []),
    'none',
    'basic',
    'oauth2',
  ] as const
  return (
    <>
      <Collapsible title={t('form.auth')} description={t('form.authHint')}>
        <div className="card-body">
          <NativeSelect
            label={t('form.method')}
            data={methods.map((value) => ({ value, label: t(`form.${value}`) }))}
            {...getTextProps('auth')}
            error={values.auth === 'saved' && (getError('auth') ?? getError('oauth2'))}
          />
          {values.auth === 'basic' && (
            <div className="columns">
              <TextInput label={t('form.username')} {...getTextProps('username')} />
              <TextInput label={t('form.password')} {...SECRET_INPUT_PROPS} {...getTextProps('password')} />
            </div>
          )}
          {values.auth === 'oauth2' && (
            <div className="columns">
              <TextInput label={t('form.tokenUrl')} type="url" {...getTextProps('oauth2.token_url')} />
              <NativeSelect
                label={t('form.authMethod')}
                data={[
                  { value: 'basic', label: t('form.inHeader') },
                  { value: 'post', label: t('form.inBody') },
                ]}
                {...getTextProps('oauth2.auth_method')}
              />
              <TextInput label="Client ID" {...getTextProps('oauth2.client_id')} />
              <TextInput
                label="Client secret"
                {...SECRET_INPUT_PROPS}
                {...getTextProps('oauth2.client_secret')}
              />
              <TextInput label={t('form.scope')} {...getTextProps('oauth2.scope')} />
              <TextInput label={t('form.audience')} {...getTextProps('oauth2.audience')} />
            </div>
          )}
        </div>
      </Collapsible>
      <Collapsible title={t('form.headers')} description={t('form.headersHint')}>
        <div className="card-body">
          {values.keepsHeaders ? (
            <SavedCredential
              text={t('form.savedHeaders', { names: savedEndpoint?.header_names.join(', ') })}
              error={getError('headers')}
              onReplace={() => updateValues({ keepsHeaders: false })}
            />
          ) : (
            <RowEditor
              rows={values.headers}
              emptyRow={{ name: '', value: '' }}
              addLabel={t('form.addHeader')}
              error={getError('headers')}
              onChange={(headers) => updateValues({ headers })}
            >
              {({ name, value }, updateRow) => (
                <>
                  <TextInput
                    label={t('form.headerName')}
                    placeholder="X-Api-Key"
                    value={name}
                    onChange={({ target }) => updateRow({ name: target.value })}
                  />
                  <TextInput
                    label={t('form.headerValue')}
                    value={value}
                    onChange={({ target }) => updateRow({ value: target.value })}
                  />
                </>
              )}
            </RowEditor>
          )}
        </div>
      </Collapsible>
      <Collapsible title={t('form.tls')} description={t('form.tlsHint')}>
        <div className="card-body">
          {values.keepsTls ? (
            <SavedCredential
              text={t('form.savedTls')}
              error={getError('tls')}
              onReplace={() => updateValues({ keepsTls: false })}
            />
          ) : (
            (['ca', 'cert', 'key'] as const).map((name) => (
              <CodeInput
                key={name}
                rows={3}
                label={t(`form.${name}`)}
                placeholder={`-----BEGIN ${name === 'key' ? 'PRIVATE KEY' : 'CERTIFICATE'}-----`}
                {...getTextProps(`tls.${name}`)}
              />
            ))
          )}
        </div>
      </Collapsible>
    </>
  )
}
