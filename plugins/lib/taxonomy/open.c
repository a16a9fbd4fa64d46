/* Apart from the rest, which tests link without a worker. */
#include "lib/taxonomy/taxonomy.h"

kf_taxonomy *kf_taxonomy_open(kflow_call *call)
{
	g_autoptr(GError) error = NULL;
	kf_taxonomy *taxonomy = kf_taxonomy_load(kflow_data_folder(call), &error);

	if (!taxonomy)
		kflow_bad_input(call, "%s", error->message);
	return taxonomy;
}
