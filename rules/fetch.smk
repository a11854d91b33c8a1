rule fetch_files:
    """Download the pinned files into cache/, and check their hashes."""
    output:
        stamp("fetch"),
    log:
        log_of("fetch"),
    localrule: True
    conda:
        "../envs/environment.yaml"
    params:
        study=studies.path,
        fingerprint=studies.fingerprint("fetch"),
    shell:
        "{JOB} fetch {params.study:q} > {log:q} 2>&1"
