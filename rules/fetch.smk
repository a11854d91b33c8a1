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
        fingerprint=studies.fingerprint("fetch"),
    shell:
        "judgeaudit_job fetch {wildcards.study:q} > {log:q} 2>&1"
