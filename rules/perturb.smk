rule list_trials:
    """List everything that is to be judged, with the variants of each probe."""
    input:
        stamp("generate"),
        tables("items", "answers", "labels", "recorded"),
    output:
        stamp("perturb"),
        tables("trials"),
    log:
        log_of("perturb"),
    conda:
        "../envs/environment.yaml"
    resources:
        **studies.resources("perturb"),
    params:
        fingerprint=studies.fingerprint("perturb"),
    shell:
        "judgeaudit_job perturb {wildcards.study:q} > {log:q} 2>&1"
