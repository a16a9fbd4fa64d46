/* A line of SyzFix. The build puts these two checks in the place of the memory. */
#include "fuzz.h"
#include "ingest/sources/sources.h"
#include "json-mutator.h"

void check_mail(G_GNUC_UNUSED intake *in, const kf_email *email, G_GNUC_UNUSED mail_rank rank)
{
	g_assert_true(*email->id && g_utf8_validate(email->body, -1, NULL));
}

void check_record(G_GNUC_UNUSED intake *in, const json_t *record)
{
	g_autofree char *text = json_dumps(record, 0);

	g_assert_true(text && *kflow_string(record, "Id", ""));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	read_dataset_line(NULL, (kf_span){ (const char *)data, size });
	return 0;
}
