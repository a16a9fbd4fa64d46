#include "lib/tree/files.h"
#include "lib/tree/ordered.h"

typedef struct {
	kflow_call *call;
	const GPtrArray *files;
	const kf_scanner *scanner;
	void *data;
} scan;

static bool study_file(unsigned item, void **finding, void *data)
{
	const scan *s = data;
	const kf_file *file = s->files->pdata[item];
	const kflow_bytes *content = kflow_read_id(s->call, file->id);

	if (!content)
		return false;
	*finding = s->scanner->study(file, content, s->data);
	kflow_release(s->call, content);
	return true;
}

static bool take_finding(unsigned item, void *finding, void *data)
{
	const scan *s = data;

	return s->scanner->take(s->files->pdata[item], finding, s->data);
}

bool kf_files_scan(kflow_call *call, const GPtrArray *files, const kf_scanner *scanner, void *data)
{
	const kf_ordered_work work = { study_file, take_finding, scanner->free_finding };

	return kf_work_in_order(call, files->len, &work, &(scan){ call, files, scanner, data });
}
